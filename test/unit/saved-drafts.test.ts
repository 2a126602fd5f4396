import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { exportDraft, restoreDraft } from '../../src/index.js';
import { configMap, keyedPolicy, secret, status, widget } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';
import { projectedRig } from '../support/projected-rig.js';

const colour = ['data', 'colour'];
const list = ['spec', 'containers'];
const [a, b, c] = ['a', 'b', 'c'].map((name) => ({ name, image: `${name}:1` }));
const red = configMap(1, { colour: 'red', size: 'S' });
const shown = ({ state: { draft, changes, conflicts, patch } }) => ({ draft, changes, conflicts, patch });

const item = fc.record({ name: fc.constantFrom('a', 'b', 'c'), image: fc.constantFrom('1', '2') });
const items = fc.oneof(
  { weight: 5, arbitrary: fc.uniqueArray(item, { selector: ({ name }) => name }) },
  { weight: 1, arbitrary: fc.array(item, { maxLength: 3 }) },
);
const limits = fc.dictionary(fc.constantFrom('cpu', 'memory'), fc.constantFrom('1', '2'));
const spec = fc.record({ containers: items, limits }, { requiredKeys: [] });
const stepsOf = (maxLength) => fc.array(fc.tuple(fc.boolean(), spec), { maxLength });

/** Each step is a spec that the person types, or that the server sends. */
function play({ editor, push }, steps) {
  steps.forEach(([isMine, next], at) => (isMine ? editor.set(['spec'], next) : push(widget(at + 2, next))));
}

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
  fc.assert(
    fc.property(spec, stepsOf(4), spec, (first, steps, last) => {
      const rig = openRig(widget(1, first), { policy: keyedPolicy });
      play(rig, steps);
      fc.pre(rig.editor.state.changes.length > 0);
      const next = reloaded(rig.editor, widget(9, last));
      rig.push(widget(9, last));
      expect(shown(next.editor)).toEqual(shown(rig.editor));
      for (const { store } of [rig, next]) store.close();
    }),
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

test('a reorder comes back on a page that has learnt the keys of its list', () => {
  const { editor } = openRig(widget(1, { containers: [a, b] }));
  editor.set(list, [b, a]);
  const next = reloaded(editor, widget(2, { containers: [a, b] }));
  expect(next.editor.state).toMatchObject({ patch: { spec: { containers: [b, a] } }, conflicts: [] });
});

test('the order of the members in a saved draft does not matter', () => {
  const named = (version, name) =>
    widget(version, { containers: [{ name: 'a', ports: [{ port: 80, protocol: 'TCP', name }] }] });
  const path = [...list, 0, 'ports', 0, 'name'];
  const { editor } = openRig(named(1, 'http'), { policy: keyedPolicy });
  editor.set(path, 'web');
  editor.save();
  editor.set(path, 'http');
  const reversed = JSON.parse(JSON.stringify(exportDraft(editor)), (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value,
  );
  const next = openRig(named(2, 'web'), { policy: keyedPolicy });
  restoreDraft(next.editor, reversed);
  expect(next.editor.state.conflicts).toMatchObject([{ mine: 'http', theirs: 'web' }]);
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

  test.each(['version', 'fields'])(
    'under a %s precondition ends as on a page that stayed',
    (precondition) => {
      const options = { policy: keyedPolicy, precondition, autoConfirm: false };
      const runs = fc.tuple(spec, spec, fc.boolean(), stepsOf(2), fc.option(spec, { freq: 2 }));
      fc.assert(
        fc.property(runs, ([first, sent, isAccepted, steps, other]) => {
          const rig = openRig(widget(1, first), options);
          rig.editor.set(['spec'], sent);
          fc.pre(rig.editor.state.changes.length > 0);
          rig.editor.save();
          rig.answer(isAccepted ? 200 : 504, widget(9, sent));
          play(rig, steps);
          const last = widget(9, other ?? sent);
          const next = reloaded(rig.editor, last, options);
          rig.push(last);
          expect(shown(next.editor)).toEqual(shown(rig.editor));
          expect(next.editor.state.phase).toBe(rig.editor.state.phase);
          for (const { store } of [rig, next]) store.close();
        }),
        { numRuns: Number(process.env.RUNS ?? 50) },
      );
    },
  );

  test('is not in doubt after a reload once a later one has been refused', () => {
    const { editor, answer } = openRig(red, { precondition: 'fields' });
    editor.set(colour, 'blue');
    editor.save();
    answer(504);
    editor.confirm();
    answer(200, red);
    editor.set(colour, 'green');
    editor.save();
    answer(403);
    expect(exportDraft(editor).writes).toMatchObject([{ status: 'unknown', reported: true }]);
    expect(reloaded(editor, red, { precondition: 'fields' }).editor.state.lastSave).toBeUndefined();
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

  test('that failed its precondition holds nothing once the read has come', () => {
    const options = { precondition: 'fields' };
    const { editor, answer } = openRig(red, options);
    editor.set(colour, 'blue');
    editor.save();
    editor.set(colour, 'red');
    answer(409, status(409));
    expect(exportDraft(editor)).toMatchObject({ writes: [{ status: 'rejected' }], owesRead: true });
    const next = reloaded(editor, red, options);
    next.editor.confirm();
    next.answer(200, red);
    expect([next.editor.state.phase, next.editors.unsaved]).toEqual(['idle', []]);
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
