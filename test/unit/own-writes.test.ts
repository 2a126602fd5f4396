// A draft tells the effects of its own writes from those of others, however late or altered they come.
import { expect, test } from 'vitest';
import { autosave, defaultPolicy, undoHistory } from '../../src/index.js';
import { withTextMerge } from '../../src/text-merge/index.js';
import { configMap, keyedPolicy, status, widget } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';

const list = ['spec', 'containers'];
const app = { name: 'app', image: 'app:1', tty: true };
const pod = (version, ...containers) => widget(version, { containers });

test("a key that a colleague removes after the write is not put back as 'not kept'", () => {
  const { editor, push, answer } = openRig(pod(1, app));
  editor.set([...list, 0, 'image'], 'app:2');
  editor.save();
  answer(200, pod(2, { ...app, image: 'app:2' }));
  push(pod(3, { name: 'app', image: 'app:2' }));
  expect(editor.state).toMatchObject({ changes: [], notKept: [], lastSave: 'stored' });
});

test('a misspelt key is reported also when the echo was missed', () => {
  const { editor, push, answer } = openRig(pod(1, app));
  editor.set([...list, 0], { ...app, tty: false, imag: 'app:2' });
  editor.save();
  answer(200, pod(2, { ...app, tty: false }));
  push(pod(3, { ...app, tty: false }));
  expect(editor.state.notKept).toEqual([[...list, 0, 'imag']]);
});

test('typing into a removed map does not conflict at a key that the server has lost too', () => {
  const { editor, push } = openRig(configMap(1, { a: '1', b: '2' }));
  editor.remove(['data']);
  push(configMap(2, { a: '1' }));
  editor.set(['data', 'b'], '3');
  expect(editor.state.conflicts).toEqual([]);
});

test('a new item that is undone and typed again during its save has no conflict with the echo', () => {
  const { editor, push, answer } = openRig(pod(1, app), { policy: keyedPolicy, lateTyping: 'keep' });
  const image = [...list, { name: 'db' }, 'image'];
  const history = undoHistory(editor);
  const echo = pod(2, app, { name: 'db', image: 'db:latest', tty: false });
  editor.set(image, 'db');
  editor.save();
  push(echo);
  history.undo();
  editor.set(image, 'db:2');
  answer(200, echo);
  expect(editor.state.conflicts).toEqual([]);
});

test('under autosave, a recovery copy has no conflict with a write whose second copy found the object gone', () => {
  const { editor, push, answer } = openRig(configMap(1, { text: '' }));
  autosave(editor).subscribe();
  editor.set(['data', 'text'], 'hel');
  editor.save();
  editor.set(['data', 'text'], 'hello');
  push(configMap(2, { text: 'hel' }));
  push(configMap(3, { text: 'hel' }), 'DELETED');
  answer(404, status(404));
  expect(editor.state).toMatchObject({ conflicts: [], changes: [{ base: 'hel', value: 'hello' }] });
});

test('with opaque versions, an event from before a saved line is not merged into the next edit', () => {
  const file = (version, a, b) => configMap(version, { file: `a=${a}\n#\nb=${b}\n` });
  const options = { policy: withTextMerge(defaultPolicy), precondition: 'fields' };
  const { editor, push, answer } = openRig(file('v1', 0, 0), options);
  editor.set(['data', 'file'], file('', 1, 0).data.file);
  editor.save();
  answer(200, file('v3', 1, 0));
  editor.confirm();
  answer(200, file('v3', 1, 0));
  editor.set(['data', 'file'], file('', 1, 1).data.file);
  push(file('v2', 0, 0));
  push(file('v3', 1, 0));
  expect(editor.state).toMatchObject({ conflicts: [], draft: { data: file('', 1, 1).data } });
});

test('under autosave, the echo of a second try settles it, though a lost first try sent the same', () => {
  const { editor, push, answer } = openRig(configMap(1, { a: '1', b: '2' }), { precondition: 'fields' });
  autosave(editor).subscribe();
  editor.remove(['data']);
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, configMap(1, { a: '1', b: '2' }));
  editor.save();
  push(configMap(2, { b: '2' }));
  answer(200, configMap(2, { b: '2' }));
  expect(editor.state.changes).toEqual([]);
});

test("under 'keep', later typing has no conflict with the echo when a colleague's change came and went before it", () => {
  const options = { precondition: 'fields', lateTyping: 'keep' };
  const { editor, push, answer } = openRig(configMap(1, { a: 'old' }), options);
  editor.set(['data', 'a'], 'sent');
  editor.save();
  editor.set(['data', 'a'], 'later');
  for (const [at, a] of ['later', 'old', 'sent'].entries()) push(configMap(2 + at, { a }));
  answer(200, configMap(4, { a: 'sent' }));
  expect(editor.state).toMatchObject({ conflicts: [], changes: [{ base: 'sent', value: 'later' }] });
});

test("with opaque versions, a colleague's write does not put a settled save in doubt", () => {
  const { editor, push, answer } = openRig(configMap('v1', { a: 'old' }));
  editor.set(['data', 'a'], 'ignored');
  editor.save();
  answer(200, configMap('v2', { a: 'old' }));
  editor.confirm();
  answer(200, configMap('v3', { a: 'old' }));
  push(configMap('v4', { a: 'theirs' }));
  expect(editor.state.lastSave).toBe('not-stored');
});

test('a key that outlives the removal of its map is not kept, if the map was typed into meanwhile', () => {
  const { editor, push, answer } = openRig(configMap(1, { a: '1', locked: '2' }));
  editor.remove(['data']);
  editor.save();
  editor.set(['data', 'b'], '3');
  push(configMap(2, { locked: '2' }));
  answer(200, configMap(2, { locked: '2' }));
  expect(editor.state).toMatchObject({ notKept: [['data', 'locked']], lastSave: 'partly-stored' });
});

test('a saved item that a colleague removes before its echo is seen leaves no conflict', () => {
  const { editor, push, answer } = openRig(pod(1, app), { policy: keyedPolicy });
  editor.remove([...list, { name: 'app' }, 'tty']);
  editor.save();
  answer(200, pod(2, { name: 'app', image: 'app:1' }));
  push(pod(3));
  expect(editor.state.changes).toEqual([]);
});

test('typing back outlasts an echo that follows the 404 of a second copy', () => {
  const { editor, push, answer } = openRig(configMap(1, { a: 'old' }));
  editor.set(['data', 'a'], 'sent');
  editor.save();
  editor.set(['data', 'a'], 'old');
  answer(404, status(404));
  push(configMap(2, { a: 'sent' }));
  expect(editor.state).toMatchObject({ draft: { data: { a: 'old' } }, lastSave: 'stored' });
});

test("after a 404, a colleague's earlier write does not put the save in doubt", () => {
  const { editor, push, answer } = openRig(configMap(1, { a: 'old' }));
  editor.set(['data', 'a'], 'sent');
  editor.save();
  answer(404, status(404));
  push(configMap(2, { a: 'theirs' }));
  expect(editor.state.lastSave).toBe('not-stored');
});

test('a removal that the server has altered stays held against an earlier lost write', () => {
  const [without, withB] = [{ locked: '1' }, { locked: '1', b: '2' }];
  const { editor, editors, push, answer } = openRig(configMap(1, without), { precondition: 'fields' });
  editor.set(['data', 'b'], '2');
  editor.save();
  editor.remove(['data']);
  answer(504);
  editor.confirm();
  answer(200, configMap(2, withB));
  editor.keepLocal(['data']);
  editor.save();
  push(configMap(3, without));
  answer(200, configMap(3, without));
  expect(editors.unsaved).toEqual(['u1']);
});

test("under autosave, a lost write's new item is in conflict only where the server has added to it", () => {
  const { editor, push, answer } = openRig(pod(1, app), { policy: keyedPolicy });
  const db = [...list, { name: 'db' }];
  autosave(editor).subscribe();
  editor.set([...db, 'image'], 'db:1');
  editor.save();
  answer(504);
  editor.remove(db);
  push(pod(2, app, { name: 'db', image: 'db:1', tty: false }));
  editor.set([...db, 'image'], 'db:2');
  expect(editor.state.conflicts.map(({ path }) => path)).toEqual([[...db, 'tty']]);
});

test('under autosave, a removal settles at its altered echo, though a lost write removed a part of it', () => {
  const first = configMap(1, { a: '1', b: '2', locked: '3' });
  const { editor, push, answer } = openRig(first, { precondition: 'fields' });
  autosave(editor).subscribe();
  editor.remove(['data', 'b']);
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, first);
  editor.remove(['data']);
  editor.save();
  push(configMap(2, { locked: '3' }));
  answer(200, configMap(2, { locked: '3' }));
  expect(editor.state.changes).toEqual([]);
});

test('a reorder is only partly stored in a list that has lost one of the moved items', () => {
  const [a, b, c] = ['a', 'b', 'c'].map((name) => ({ name }));
  const { editor, push, answer } = openRig(pod(1, a, b, c), { policy: keyedPolicy });
  editor.set(list, [c, b, a]);
  editor.save();
  push(pod(2, c, a));
  answer(409, status(409));
  answer(200, pod(2, c, a));
  expect(editor.state.lastSave).toBe('partly-stored');
});

test('a list that is typed back during its removal keeps its order, if a colleague returns a part of it', () => {
  const [a, b] = [{ name: 'a' }, { name: 'b' }];
  const { editor, push } = openRig(pod(1, a, b), { policy: keyedPolicy });
  editor.remove(list);
  editor.save();
  editor.set(list, [a, b]);
  push(pod(3, b));
  expect(editor.state.draft.spec.containers).toEqual([a, b]);
});

test("a saved line does not return in a colleague's later text, if the echo was missed", () => {
  const file = (version, a, b) => configMap(version, { file: `a=${a}\n#\nb=${b}\n` });
  const { editor, push, answer } = openRig(file(1, 0, 0), { policy: withTextMerge(defaultPolicy) });
  editor.set(['data', 'file'], file(0, 1, 0).data.file);
  editor.save();
  answer(200, file(2, 1, 0));
  push(file(3, 0, 2));
  expect(editor.state).toMatchObject({ changes: [], lastSave: 'stored' });
});
