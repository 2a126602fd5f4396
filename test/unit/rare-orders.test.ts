import { expect, test } from 'vitest';
import { commit, exportDraft, restoreDraft, undoHistory } from '../../src/index.js';
import { app, colour, coloured, db, list, log, onlyVersion, pod } from '../support/edited-objects.js';
import { keyedPolicy, secret, status } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';

test('keepLocal does not resolve a conflict that is still hidden behind a write', () => {
  const { editor, push, answer } = openRig(coloured(1, 'red'), { lateTyping: 'keep' });
  editor.set(colour, 'blue');
  editor.save();
  push(coloured(2, 'green'));
  expect(editor.state.conflicts).toEqual([]);
  editor.keepLocal(colour);
  answer(409, status(409));
  answer(200, coloured(2, 'green'));
  expect(editor.state.conflicts).toMatchObject([{ path: colour, theirs: 'green' }]);
});

test('a waiting commit does not write over what a later commit found stored', () => {
  const { editor, push, answer, requests } = openRig(coloured(1, 'red'), { lateTyping: 'keep' });
  editor.set(colour, 'blue');
  editor.save();
  editor.set(colour, 'green');
  commit(editor);
  editor.set(colour, 'blue');
  commit(editor);
  editor.set(colour, 'pink');
  push(coloured(2, 'blue'));
  answer(200, coloured(2, 'blue'));
  expect(requests).toHaveLength(1);
  expect(editor.state.patch).toEqual({ data: { colour: 'pink' } });
});

test('a commit that removes an item still removes its other fields when one is reverted', () => {
  const before = (version) => pod(version, { ...app, tty: true }, log);
  const { editor, answer, requests } = openRig(before(1), { policy: keyedPolicy });
  editor.remove([...list, { name: 'app' }]);
  commit(editor);
  editor.set([...list, { name: 'app' }, 'image'], 'app:2');
  editor.revert([...list, { name: 'app' }, 'image']);
  answer(409, status(409));
  answer(200, before(2));
  expect(requests.at(-1).json.spec.containers).toEqual([app, log]);
});

test('a saved value is kept when an earlier write lands on top of it before the echo is seen', () => {
  const { editor, push, answer } = openRig(coloured(1, 'red'), { precondition: 'fields' });
  editor.set(colour, 'blue');
  editor.save();
  answer(504);
  editor.set(colour, 'red');
  push(coloured(2, 'green'));
  editor.keepLocal(colour);
  editor.confirm();
  answer(200, coloured(2, 'green'));
  editor.save();
  answer(200, coloured(3, 'red'));
  editor.confirm();
  answer(200, coloured(4, 'blue'));
  expect(editor.state.conflicts).toEqual([{ path: colour, base: 'red', mine: 'red', theirs: 'blue' }]);
});

test('a Secret that leaves its selector during a save of text returns without a conflict', () => {
  const { editor, push, answer } = openRig(secret(1, { password: 'old' }), { precondition: 'fields' });
  editor.state$.subscribe();
  editor.set(['stringData', 'password'], 'new');
  editor.save();
  push(secret(2, { password: 'old' }), 'DELETED');
  answer(200, secret(3, { password: 'new' }));
  push(secret(4, { password: 'new' }), 'ADDED');
  expect(editor.state.changes).toEqual([]);
});

test.each([
  ['reverses the items that it did not move', [db, app], [log, app]],
  ['removes the item that it took a field from', [{ name: 'app' }, log], [log]],
])('a rejected write is not stored because a colleague %s', (_, mine, theirs) => {
  const { editor, answer } = openRig(pod(1, app, log), { policy: keyedPolicy });
  editor.set(list, mine);
  editor.save();
  answer(409, status(409));
  answer(200, pod(2, ...theirs));
  expect(editor.state.lastSave).toBe('not-stored');
});

test('undoing keepLocal while its value is being saved makes no conflict with the echo', () => {
  const { editor, push, answer } = openRig(coloured(1, 'red'), { lateTyping: 'keep' });
  const history = undoHistory(editor);
  editor.set(colour, 'blue');
  push(coloured(2, 'green'));
  editor.keepLocal(colour);
  editor.save();
  history.undo();
  history.undo();
  push(coloured(3, 'blue'));
  answer(200, coloured(3, 'blue'));
  expect(editor.state).toMatchObject({ conflicts: [], patch: { data: { colour: 'red' } } });
});

test('a restored draft is not unsaved for ever because of a lost write that a later one has replaced', () => {
  const { editor, answer } = openRig(coloured(1, 'red'), { precondition: 'fields' });
  editor.set(colour, 'blue');
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, coloured(1, 'red'));
  editor.save();
  answer(200, coloured(2, 'blue'));

  const reloaded = openRig(coloured(2, 'blue'), { precondition: 'fields' });
  expect(restoreDraft(reloaded.editor, exportDraft(editor)).type).toBe('restored');
  expect(reloaded.editors.unsaved).toEqual([]);
});

test("a Secret's key that is typed back during its removal outlasts text that is typed and taken out", () => {
  const { editor, push } = openRig(secret(1, { a: 'old', b: 'old' }));
  editor.remove(['data', 'a']);
  editor.save();
  editor.set(['data', 'a'], btoa('old'));
  editor.set(['stringData', 'a'], 'new');
  editor.remove(['stringData', 'a']);
  push(secret(2, { b: 'old' }));
  expect(editor.state.draft.data.a).toBe(btoa('old'));
});

test('an order that the server has reached is the base of the next, also beside a new item', () => {
  const { editor, push } = openRig(pod(1, app, log), { policy: keyedPolicy });
  editor.set(list, [db, log, app]);
  push(pod(2, log, app));
  editor.set(list, [app, log, db]);
  expect(editor.state.conflicts).toEqual([]);
});

test('undoing a key that was typed into a removed map removes the map again', () => {
  const { editor } = openRig(coloured(1, 'red'));
  const history = undoHistory(editor);
  editor.remove(['data']);
  editor.set(['data', 'size'], 'm');
  history.undo();
  expect(editor.state.patch).toEqual({ data: null });
  history.undo();
  expect(editor.state.changes).toEqual([]);
});

test("undoing data that one's own text has overruled makes no conflict", () => {
  const { editor, push, answer } = openRig(secret(1, { a: 'old' }));
  const history = undoHistory(editor);
  editor.set(['stringData', 'a'], 'text');
  editor.set(['data', 'a'], btoa('bytes'));
  editor.save();
  push(secret(2, { a: 'text' }));
  answer(504);
  history.undo();
  expect(editor.state.conflicts).toEqual([]);
});

test('an empty stringData does not hide that a write sent twice was stored', () => {
  const { editor, answer } = openRig(secret(1, { a: 'old' }));
  editor.set(['stringData'], {});
  editor.set(['data', 'a'], btoa('new'));
  editor.save();
  answer(409, status(409));
  answer(200, secret(2, { a: 'new' }));
  expect(editor.state.lastSave).toBe('stored');
});

test('with opaque versions, an echo that comes after the read ends the report that a field was not kept', () => {
  const { editor, push, answer } = openRig(coloured('a', 'red'));
  editor.set(colour, 'blue');
  editor.save();
  answer(200, onlyVersion('b'));
  editor.confirm();
  answer(200, coloured('c', 'red'));
  editor.set(['data', 'size'], 'm');
  expect(editor.state.notKept).toEqual([colour]);
  push(coloured('b', 'blue'));
  expect(editor.state).toMatchObject({ lastSave: 'stored', notKept: [] });
});

test("undoing back past a saved text to an earlier one makes no conflict with one's own save", () => {
  const text = ['stringData', 'b'];
  const { editor, push, answer } = openRig(secret(1, { a: 'old' }));
  const history = undoHistory(editor, { burstMs: 0 });
  editor.set(text, 'first');
  editor.remove(text);
  editor.set(text, 'second');
  editor.save();
  push(secret(2, { a: 'old', b: 'second' }));
  answer(200, secret(2, { a: 'old', b: 'second' }));
  history.undo();
  history.undo();
  expect(editor.state).toMatchObject({ conflicts: [], draft: { stringData: { b: 'first' } } });
});

test("text that an undo brings back stands on one's own saved data", () => {
  const text = ['stringData', 'a'];
  const { editor, push, answer } = openRig(secret(1, { a: 'old' }));
  const history = undoHistory(editor);
  editor.set(text, 'text');
  editor.set(['data', 'a'], btoa('bytes'));
  editor.remove(text);
  editor.save();
  push(secret(2, { a: 'bytes' }));
  answer(200, secret(2, { a: 'bytes' }));
  history.undo();
  expect(editor.state).toMatchObject({ conflicts: [], patch: { stringData: { a: 'text' } } });
});

test('an item that is put back conflicts with a move that came while it was left out', () => {
  const { editor, push } = openRig(pod(1, app, log), { policy: keyedPolicy });
  editor.set(list, [db, app]);
  push(pod(2, log, app));
  editor.set(list, [db, app, log]);
  expect(editor.state.conflicts).toMatchObject([{ path: list }]);
});

test("undo does not conflict with a Secret's own text that the browser sent twice", () => {
  const stored = secret(2, { token: 'new' });
  const { editor, push, answer } = openRig(secret(1, { token: 'old' }));
  const history = undoHistory(editor);
  editor.set(['stringData', 'token'], 'new');
  editor.save();
  push(stored);
  answer(409, status(409));
  answer(200, stored);
  history.undo();
  expect(editor.state.conflicts).toEqual([]);
  expect(editor.state.patch).toEqual({ data: { token: btoa('old') } });
});

test("undoing a revert does not conflict with one's own saved value because a later save was lost", () => {
  const { editor, push, answer } = openRig(coloured(1, 'red'), { lateTyping: 'keep' });
  const history = undoHistory(editor, { burstMs: 0 });
  editor.set(colour, 'blue');
  editor.save();
  editor.set(colour, 'green');
  editor.revert(colour);
  push(coloured(2, 'blue'));
  answer(200, coloured(2, 'blue'));
  editor.set(colour, 'pink');
  editor.save();
  answer(504);
  history.undo();
  history.undo();
  expect(editor.state).toMatchObject({ conflicts: [], patch: { data: { colour: 'green' } } });
});
