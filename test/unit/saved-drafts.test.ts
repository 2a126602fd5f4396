import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { exportDraft, restoreDraft } from '../../src/index.js';
import { configMap, keyedPolicy, secret, widget } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';
import { projectedRig } from '../support/projected-rig.js';

const colour = ['data', 'colour'];
const list = ['spec', 'containers'];
const [a, b, c] = ['a', 'b', 'c'].map((name) => ({ name, image: `${name}:1` }));
const red = configMap(1, { colour: 'red', size: 'S' });
const shown = ({ state: { draft, changes, conflicts, patch } }) => ({ draft, changes, conflicts, patch });

/** A new page on `object`, with the draft of `editor`. */
function reloaded(editor, object, options = {}) {
  const rig = openRig(object, { policy: keyedPolicy, ...options });
  const saved = JSON.parse(JSON.stringify(exportDraft(editor)));
  return { ...rig, outcome: restoreDraft(rig.editor, saved) };
}

function savedBlue() {
  const { editor } = openRig(red);
  editor.set(colour, 'blue');
  return exportDraft(editor) as any;
}

test('an export holds the edited fields with their bases, and nothing for a clean draft', () => {
  expect(exportDraft(openRig(red).editor)).toBeUndefined();
  expect(savedBlue()).toEqual({
    format: 1,
    object: { apiVersion: 'v1', kind: 'ConfigMap', namespace: 'app', name: 'settings', uid: 'u1' },
    fields: [{ path: colour, base: 'red', mine: 'blue' }],
    typed: [{ path: colour }],
    writes: [],
    owesRead: false,
    omitted: [],
  });
});

test("a colleague's value is a conflict after a reload", () => {
  const { editor } = openRig(configMap(2, { colour: 'green' }));
  expect(restoreDraft(editor, savedBlue())).toEqual({ type: 'restored', omitted: [] });
  expect(editor.state.conflicts).toEqual([{ path: colour, base: 'red', mine: 'blue', theirs: 'green' }]);
});

test('a restored draft shows what one that stayed open shows', () => {
  const item = fc.record({ name: fc.constantFrom('a', 'b', 'c'), image: fc.constantFrom('1', '2') });
  const items = fc.oneof(
    { weight: 5, arbitrary: fc.uniqueArray(item, { selector: ({ name }) => name }) },
    { weight: 1, arbitrary: fc.array(item, { maxLength: 3 }) },
  );
  const limits = fc.dictionary(fc.constantFrom('cpu', 'memory'), fc.constantFrom('1', '2'));
  const spec = fc.record({ containers: items, limits }, { requiredKeys: [] });
  fc.assert(
    fc.property(
      spec,
      fc.array(fc.tuple(fc.boolean(), spec), { maxLength: 4 }),
      spec,
      (first, steps, last) => {
        const { editor, push, store } = openRig(widget(1, first), { policy: keyedPolicy });
        steps.forEach(([isMine, next], at) =>
          isMine ? editor.set(['spec'], next) : push(widget(at + 2, next)),
        );
        fc.pre(editor.state.changes.length > 0);
        const next = reloaded(editor, widget(9, last));
        push(widget(9, last));
        expect(shown(next.editor)).toEqual(shown(editor));
        for (const open of [store, next.store]) open.close();
      },
    ),
    { numRuns: Number(process.env.RUNS ?? 200) },
  );
});

test('an edited item that has been removed meanwhile comes back whole, as a conflict', () => {
  const { editor } = openRig(widget(1, { containers: [a, { ...b, pull: 'Always' }] }), {
    policy: keyedPolicy,
  });
  editor.set([...list, 1, 'image'], 'b:2');
  expect(reloaded(editor, widget(2, { containers: [a, c] })).editor.state.conflicts).toMatchObject([
    { path: [...list, { name: 'b' }], mine: { name: 'b', image: 'b:2', pull: 'Always' } },
  ]);
});

describe('a write', () => {
  test('that was in flight owes a read, which tells what became of it', () => {
    const { editor } = openRig(red);
    editor.set(colour, 'blue');
    editor.save();
    const next = reloaded(editor, red);
    expect(next.editor.state).toMatchObject({ phase: 'unconfirmed', lastSave: 'unknown' });
    next.editor.save();
    next.answer(200, configMap(2, { colour: 'blue' }));
    expect(next.requests.map(({ kind }) => kind)).toEqual(['read']);
    expect(next.editor.state).toMatchObject({ phase: 'idle', lastSave: 'stored', changes: [] });
  });

  test('that lands after the reload does not undo what was typed back', () => {
    const { editor } = openRig(red);
    editor.set(colour, 'blue');
    editor.save();
    editor.set(colour, 'red');
    const next = reloaded(editor, red);
    next.push(configMap(2, { colour: 'blue' }));
    expect(next.editor.state.draft.data.colour).toBe('red');
  });

  test('that was accepted is no conflict with the form in which it was stored', () => {
    const { editor, answer } = openRig(red);
    editor.set(colour, 'blue');
    editor.save();
    answer(200, configMap(2, {}));
    const { state } = reloaded(editor, configMap(2, { colour: 'BLUE' })).editor;
    expect(state).toMatchObject({ phase: 'idle', changes: [], lastSave: 'stored' });
  });
});

describe('an export leaves out', () => {
  test("all edits of a Secret's values, sent ones included, and still owes the read", () => {
    const before = secret(1, { oldKey: 'hunter2', other: 'swordfish' });
    const { editor } = openRig(before);
    editor.rename(['data'], 'oldKey', 'newKey');
    editor.set(['stringData', 'token'], 'letmein');
    editor.set(['metadata', 'labels', 'team'], 'shop');
    editor.save();
    editor.remove(['data', 'other']);
    expect(JSON.stringify(exportDraft(editor))).not.toMatch(/Key|other|token|letmein|aHVudGVy|c3dvcmRm/);
    const next = reloaded(editor, before);
    expect(next.outcome).toEqual({ type: 'restored', omitted: [['data'], ['stringData']] });
    expect(next.editor.state.patch).toEqual({ metadata: { labels: { team: 'shop' } } });
    expect(next.editor.state.phase).toBe('unconfirmed');
  });

  test('a field that has become redacted, with the other half of its rename', () => {
    const { editor, push } = projectedRig({ object: red, redacted: [] });
    editor.rename(['data'], 'colour', 'hidden');
    editor.set(['data', 'size'], 'L');
    push({ object: configMap(2, red.data), redacted: [{ path: '/data/hidden', rev: 1 }] });
    expect(exportDraft(editor)).toMatchObject({ fields: [{ path: ['data', 'size'] }], omitted: [['data']] });
  });

  test('the last-applied annotation', () => {
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': 'hunter2' };
    const { editor } = openRig(configMap(1, {}, { annotations }));
    editor.set(['metadata', 'annotations', 'note'], 'x');
    expect(JSON.stringify(exportDraft(editor))).not.toContain('hunter2');
  });
});

describe('nothing changes for', () => {
  const field = (path, mine: unknown = 'x') => ({ path, base: null, mine });
  const circular = {} as any;
  circular.self = circular;
  test.each([
    ['another UID', (saved) => ({ ...saved, object: { ...saved.object, uid: 'u2' } }), 'other-object'],
    ['a later format', () => ({ format: 2 }), 'newer-format'],
    ['text', JSON.stringify, 'damaged'],
    ['null', () => null, 'damaged'],
    ['a missing member', (saved) => ({ ...saved, writes: undefined }), 'damaged'],
    ['an index in a path', (saved) => ({ ...saved, fields: [field(['data', 0])] }), 'damaged'],
    [
      'an edit of the UID',
      (saved) => ({ ...saved, fields: [field(colour), field(['metadata', 'uid'])] }),
      'damaged',
    ],
    ['an edit of the root', (saved) => ({ ...saved, fields: [field([])] }), 'damaged'],
    [
      'a field inside another',
      (saved) => ({ ...saved, fields: [field(colour), field(['data'])] }),
      'damaged',
    ],
    ['a mark outside the fields', (saved) => ({ ...saved, typed: [{ path: ['spec'] }] }), 'damaged'],
    ['a circular value', (saved) => ({ ...saved, fields: [field(colour, circular)] }), 'damaged'],
  ])('%s', (_, change, type) => {
    const { editor } = openRig(red);
    const { state } = editor;
    expect(restoreDraft(editor, change(savedBlue()))).toEqual({ type });
    expect(editor.state).toBe(state);
  });

  test('an editor that has its own edit of the field, while other edits are joined', () => {
    const { editor } = openRig(red);
    editor.set(colour, 'pink');
    expect(restoreDraft(editor, savedBlue())).toEqual({ type: 'busy' });
    editor.discard();
    editor.set(['data', 'size'], 'L');
    restoreDraft(editor, savedBlue());
    expect(editor.state.patch).toEqual({ data: { colour: 'blue', size: 'L' } });
  });
});

test('a restored field that the policy forbids is a conflict, and __proto__ is a key like any other', () => {
  const { editor } = openRig(red);
  const fields = [{ path: ['__proto__', 'polluted'], base: null, mine: true }];
  restoreDraft(editor, { ...savedBlue(), fields, typed: [] });
  expect(editor.state).toMatchObject({ patch: null, conflicts: [{ path: fields[0].path }] });
  expect({}).not.toHaveProperty('polluted');
});
