import { TestScheduler } from 'rxjs/testing';
import { expect, test } from 'vitest';
import { defaultPolicy, formatTimeline, timeline, withKeyedLists } from '../../src/index.js';
import { coreOf } from '../../src/store/store-core.js';
import { editorRig } from '../support/editor-rig.js';

const at = (version, rest = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'app', name: 'settings', uid: 'u', resourceVersion: String(version) },
  data: { colour: 'red' },
  ...rest,
});

function record(source) {
  const log = { entries: [], completed: false };
  const subscription = timeline(source).subscribe({
    next: (entry) => log.entries.push(entry),
    complete: () => (log.completed = true),
  });
  return Object.assign(log, { subscription });
}

test('a stale save is a write, a 409, a read and a conflict, in that order', () => {
  const { store, editors, editor, answer } = editorRig(at(1));
  const { entries } = record(editors);
  editor.set(['data', 'colour'], 'blue');
  editor.save();
  answer(409);
  answer(200, at(2, { data: { colour: 'pink' } }));
  editor.keepLocal(['data', 'colour']);
  const paths = ['data.colour'];
  expect(entries).toMatchObject([
    { type: 'connection', status: 'live' },
    { type: 'edit', uid: 'u', paths },
    { type: 'request', method: 'PATCH', version: '1', paths },
    { type: 'phase', phase: 'writing' },
    { type: 'answer', method: 'PATCH', ok: false, code: 'CONFLICT', httpStatus: 409 },
    { type: 'request', method: 'GET' },
    { type: 'phase', phase: 'reading' },
    { type: 'answer', method: 'GET', ok: true, version: '2' },
    { type: 'conflicts', paths },
    { type: 'phase', phase: 'idle' },
    { type: 'outcome', outcome: 'draft-conflict' },
    { type: 'last-save', lastSave: 'not-stored' },
    { type: 'edit', paths },
    { type: 'conflicts', paths: [] },
  ]);
  store.close();
});

test('no value shows: not from a field, a selector, a refusal, a warning or a failed watch', () => {
  const spec = (value) => ({ spec: { env: [{ name: 'hush-name', value }] } });
  const policy = withKeyedLists(defaultPolicy, () => ['name']);
  const { store, editors, editor, answer, push } = editorRig(at(1, spec('hush-old')), { policy });
  const { entries } = record(editors);
  editor.set(['spec', 'env', { name: 'hush-name' }, 'value'], 'hush-new');
  editor.save();
  const causes = [
    { field: 'spec.env[0].value', message: 'hush-cause' },
    { field: 'hush-field', message: 'hush' },
  ];
  answer(422, { kind: 'Status', code: 422, message: 'hush-status', details: { causes } });
  editor.save();
  answer(200, at(2, spec('hush-new')), { warning: '299 - "hush-warning"' });
  push(at(2, spec('hush-new')));
  editor.set(['spec', 'env', 0, 'value'], 'hush-mine');
  push(at(3, spec('hush-theirs')));
  push({ kind: 'Status', code: 403, message: 'hush-watch' }, 'ERROR');

  const paths = ['spec.env[name=*].value'];
  for (const entry of [
    { type: 'request', paths },
    { type: 'answer', httpStatus: 422, paths },
    { type: 'outcome', outcome: 'saved' },
    { type: 'conflicts', paths },
    { type: 'connection', code: 'FORBIDDEN' },
  ])
    expect(entries).toContainEqual(expect.objectContaining(entry));
  expect(JSON.stringify(entries) + formatTimeline(entries)).not.toContain('hush');
  store.close();
});

test('it listens only while somebody subscribes', () => {
  const { store, editors } = editorRig(at(1));
  const { listeners } = coreOf(store);
  const before = listeners.size;
  timeline(editors);
  expect(listeners.size).toBe(before);
  const { subscription } = record(editors);
  expect(listeners.size).toBe(before + 1);
  subscription.unsubscribe();
  expect(listeners.size).toBe(before);
  store.close();
});

test("a store's has its connection and events, and each completes with its owner", () => {
  const { store, editors, editor, push } = editorRig(at(1));
  const [ofStore, ofEditors] = [record(store), record(editors)];
  editor.set(['data', 'colour'], 'blue');
  push(at(2), 'DELETED');
  editors.close();
  expect([ofStore.completed, ofEditors.completed, ofEditors.entries.at(-1).type]).toEqual([
    false,
    true,
    'removed',
  ]);
  store.close();
  expect(ofStore).toMatchObject({
    entries: [{ status: 'live' }, { event: 'deleted', uid: 'u' }, { status: 'closed' }],
    completed: true,
  });
  expect(record(store)).toMatchObject({ entries: [{ status: 'closed' }], completed: true });
});

test('a subscriber may act on an entry, and virtual time is its clock', () => {
  const scheduler = new TestScheduler(() => undefined);
  const entries = scheduler.run(() => {
    const { store, editors, editor } = editorRig(at(1));
    timeline(editors).subscribe(({ type }) => type === 'edit' && editor.save());
    scheduler.schedule(() => editor.set(['data', 'colour'], 'blue'), 3);
    scheduler.schedule(() => store.close(), 50);
    return record(editors).entries;
  });
  expect(formatTimeline(entries, { frameMs: 1 }).split('\n')).toEqual([
    'ms          0       3                     50',
    'connection  live------------------------~-closed',
    'edits       --------data.colour---------~-------',
    'requests    --------------------PATCH---~-------',
    'phase       --------------------writing-~-------',
  ]);
});

test('repeats are counted, and each edited object has its own lanes', () => {
  const added = Array.from({ length: 5000 }, (_, n) => ({
    at: 0,
    type: 'event',
    event: 'added',
    uid: `${n}`,
  }));
  const edits = ['a', 'b'].map((uid) => ({ at: 0, type: 'edit', uid, paths: ['x', 'y', 'z'] }));
  expect(
    formatTimeline([...added, ...edits, { at: 0, type: 'from-a-later-release' }] as any).split('\n'),
  ).toEqual([
    'ms       0',
    'edits a  -----------x+2----',
    'edits b  ---------------x+2',
    'others   added*5000--------',
  ]);
  expect(formatTimeline([])).toBe('');
});

test("a neighbour's event is not drawn as the echo of a save", () => {
  const event = (uid, version) => ({ at: 0, type: 'event', event: 'modified', uid, version });
  const entries = [
    { at: 0, type: 'request', method: 'PATCH', uid: 'u' },
    event('other', '2'),
    event('u', '3'),
  ];
  expect(formatTimeline(entries as any).split('\n')).toEqual([
    'ms        0',
    'requests  PATCH------',
    'watch     ---------v3',
    'others    ------v2---',
  ]);
});

test('the phases are those that the editor shows, also while its object is away', () => {
  const { store, editors, editor, answer, push } = editorRig(at(1));
  editor.set(['data', 'colour'], 'blue');
  const { entries } = record(editors);
  const phases = () => entries.flatMap(({ type, phase }) => (type === 'removed' ? type : (phase ?? [])));
  push(at(2), 'DELETED');
  push(at(3), 'ADDED');
  expect(phases()).toEqual(['removed', 'idle']);

  editor.save();
  answer(502);
  push(at(4), 'DELETED');
  expect([editor.state.phase, ...phases().slice(2)]).toEqual([
    'idle',
    'writing',
    'unconfirmed',
    'idle',
    'removed',
  ]);
  store.close();
});

test('bad arguments are refused by name', () => {
  expect(() => timeline({} as any)).toThrow('timeline() takes');
  expect(() => formatTimeline({} as any)).toThrow('takes an array');
  expect(() => formatTimeline([], { frameMs: 0 })).toThrow('frameMs must be');
  expect(() => formatTimeline([], { framems: 5 } as any)).toThrow('Did you mean "frameMs"');
});
