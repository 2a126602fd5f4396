import { expect, test } from 'vitest';
import { commit, defaultPolicy, exportDraft, restoreDraft, undoHistory } from '../../src/index.js';
import { withTextMerge } from '../../src/text-merge/index.js';
import { app, colour, coloured, db, list, log, onlyVersion, pod } from '../support/edited-objects.js';
import { configMap, keyedPolicy, secret, status } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';

test('a colleague who brings the saved value back conflicts with typing that began after the echo', () => {
  const { editor, push, answer } = openRig(coloured(1, 'red'), { lateTyping: 'keep' });
  editor.set(colour, 'blue');
  editor.save();
  push(coloured(2, 'blue'));
  push(coloured(3, 'green'));
  editor.set(colour, 'pink');
  push(coloured(4, 'blue'));
  answer(200, coloured(2, 'blue'));
  expect(editor.state.conflicts).toEqual([{ path: colour, base: 'green', mine: 'pink', theirs: 'blue' }]);
});

test('with opaque versions, a field that is typed back outlasts an echo that comes after the read', () => {
  const { editor, push, answer } = openRig(coloured('a', 'red'));
  editor.set(colour, 'blue');
  editor.save();
  answer(200, coloured('b', 'blue'));
  editor.set(colour, 'red');
  editor.confirm();
  answer(200, coloured('c', 'red'));
  push(coloured('b', 'blue'));
  expect(editor.state.draft.data.colour).toBe('red');
});

test("an empty data that is sent with a Secret's text does not hide that the text is stored", () => {
  const { editor, answer } = openRig({ ...secret(1, {}), data: undefined });
  editor.set(['data'], {});
  editor.set(['stringData', 'a'], 'new');
  editor.save();
  answer(409, status(409));
  answer(200, secret(2, { a: 'new', b: 'theirs' }));
  expect(editor.state.lastSave).toBe('stored');
});

test("one's own order is the base once it arrives, wherever a colleague has put an item that both added", () => {
  const { editor, push, answer } = openRig(pod(1, app, log), { policy: keyedPolicy });
  editor.set(list, [log, app]);
  editor.save();
  editor.set(list, [log, app, db]);
  push(pod(2, db, log, app));
  answer(504);
  expect(editor.state.conflicts).toEqual([]);
});

test('a commit keeps a list that was typed back when an earlier step in it is undone', () => {
  const tty = { ...app, tty: true };
  const { editor, push, answer, requests } = openRig(pod(1, app, log), { lateTyping: 'keep' });
  const history = undoHistory(editor, { burstMs: 0 });
  editor.set(list, [tty, log]);
  editor.save();
  push(pod(2, tty, log));
  answer(200, pod(2, tty, log));
  editor.set(list, [log]);
  editor.save();
  history.undo();
  commit(editor);
  history.undo();
  push(pod(3, log));
  answer(200, pod(3, log));
  expect(requests.at(-1).json.spec.containers).toEqual([app, log]);
});

test('data that text has overruled is not held against a lost write of that same text', () => {
  const { editor, editors, answer } = openRig(secret(1, { a: 'lower' }));
  editor.set(['stringData', 'a'], 'LOWER');
  editor.set(['data', 'a'], btoa('bytes'));
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, secret(1, { a: 'lower' }));
  editor.save();
  answer(200, secret(1, { a: 'lower' }));
  expect(editors.unsaved).toEqual([]);
});

test('a saved value that is typed into the recovery copy again outlasts a reload', () => {
  const [first, second] = [openRig(coloured(1, 'red')), openRig(coloured(1, 'red'))];
  first.editor.set(colour, 'blue');
  first.editor.save();
  for (const { editor, push } of [first, second]) {
    editor.state$.subscribe();
    push(coloured(2, 'red'), 'DELETED');
  }
  first.answer(200, coloured(3, 'blue'));
  first.editor.set(colour, 'blue');
  restoreDraft(second.editor, exportDraft(first.editor));
  expect(second.editor.state.draft.data.colour).toBe('blue');
});

test('a second reload does not put a save in doubt that the server has answered', () => {
  const { editor, answer } = openRig(coloured(1, 'red'));
  editor.set(colour, 'blue');
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, coloured(1, 'red'));
  editor.save();
  answer(200, coloured(1, 'red'));
  const [second, third] = [openRig(coloured(2, 'red')).editor, openRig(coloured(2, 'red')).editor];
  restoreDraft(second, exportDraft(editor));
  restoreDraft(third, exportDraft(second));
  expect(third.state.lastSave).toBeUndefined();
  expect(third.state.patch).toEqual({ data: { colour: 'blue' } });
});

test('a move that the draft has shown is not its base for ever because of an item that it lacks', () => {
  const { editor, push } = openRig(pod(1, log, app, db), { policy: keyedPolicy });
  editor.remove([...list, { name: 'db' }]);
  push(pod(2, db, app, log));
  editor.set(list, [app, log, db]);
  push(pod(3, log, app, db));
  expect(editor.state.conflicts).toMatchObject([{ path: list }]);
});

test('a default that is removed after the echo has shown it stays removed', () => {
  const pulled = { ...db, pull: 'Always' };
  const { editor, push, answer } = openRig(pod(1, app), { policy: keyedPolicy });
  editor.set(list, [app, db]);
  editor.save();
  push(pod(2, app, pulled));
  editor.set(list, [app, db]);
  answer(200, pod(2, app, pulled));
  expect(editor.state.draft.spec.containers).toEqual([app, db]);
});

test('a lost write is stored once it shows whole, though a colleague had made a part of it', () => {
  const { editor, push, answer } = openRig(configMap(1, { a: 'old', b: 'old' }), { precondition: 'fields' });
  editor.set(['data'], { a: 'new', b: 'new' });
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, configMap(2, { a: 'new', b: 'old' }));
  expect(editor.state.lastSave).toBe('partly-stored');
  push(configMap(3, { a: 'new', b: 'new' }));
  expect(editor.state.lastSave).toBe('stored');
});

test('a default in a saved item is no conflict, though its field is held against a lost write', () => {
  const pulled = { ...db, pull: 'Always' };
  const { editor, push, answer } = openRig(pod(1, app), { policy: keyedPolicy });
  editor.set(list, [app, pulled]);
  editor.save();
  answer(504);
  editor.set(list, [app, db]);
  editor.confirm();
  answer(200, pod(1, app));
  editor.save();
  push(pod(2, app, pulled));
  answer(200, pod(2, app, pulled));
  expect(editor.state).toMatchObject({ changes: [], conflicts: [] });
});

test("one's own order is the base once it arrives, though an earlier write that moved other items is lost", () => {
  const { editor, push, answer } = openRig(pod(1, app, log), { policy: keyedPolicy, lateTyping: 'keep' });
  editor.set(list, [db, log]);
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, pod(1, app, log));
  editor.set(list, [db, log, app]);
  editor.save();
  editor.set(list, [db, log]);
  push(pod(2, db, log, app));
  answer(200, pod(2, db, log, app));
  editor.set(list, [log, db]);
  expect(editor.state.conflicts).toEqual([]);
});

test("a waiting commit still removes an item that one's own echo changes, and that is typed in again", () => {
  const newer = { ...log, image: 'log:2' };
  const { editor, push, answer, requests } = openRig(pod(1, app, { ...log, tty: true }), {
    policy: keyedPolicy,
    lateTyping: 'keep',
  });
  editor.set([...list, 1, 'image'], 'log:2');
  editor.save();
  editor.set(list, [app]);
  commit(editor);
  editor.set(list, [app, newer]);
  push(pod(2, app, { ...newer, tty: true }));
  answer(200, pod(2, app, { ...newer, tty: true }));
  expect(requests.at(-1).json.spec.containers).toEqual([app]);
});

test("a Secret's adjusted text is not held because of a lost write of another key", () => {
  const { editor, editors, push, answer } = openRig(secret(1, { a: 'old', b: 'old' }), {
    precondition: 'fields',
  });
  const lose = (stored) => {
    editor.save();
    answer(504);
    editor.confirm();
    answer(200, stored);
  };
  editor.set(['stringData', 'a'], 'new');
  lose(secret(1, { a: 'old', b: 'old' }));
  const stored = secret(2, { a: 'new', b: 'lower' });
  push(stored);
  editor.set(['stringData', 'b'], 'LOWER');
  lose(stored);
  editor.save();
  answer(200, stored);
  expect(editors.unsaved).toEqual([]);
});

test("a Secret's data that is removed again after the echo of its first removal stays removed", () => {
  const { editor, push, answer } = openRig(secret(1, { a: 'old' }));
  editor.set(['stringData', 'b'], 'new');
  editor.remove(['data']);
  editor.save();
  push(secret(2, { b: 'new' }));
  editor.remove(['data']);
  answer(200, secret(2, { b: 'new' }));
  expect(editor.state.patch).toEqual({ data: null });
});

test('a write that was sent twice is stored if its event comes during a second read of an object that has gone', () => {
  const { editor, push, answer } = openRig(coloured(1, 'red'));
  editor.set(colour, 'blue');
  editor.save();
  answer(409, status(409));
  answer(404, status(404));
  editor.confirm();
  push(coloured(2, 'blue'));
  answer(404, status(404));
  expect(editor.state.lastSave).toBe('stored');
});

test('an item that the server drops and brings back elsewhere has moved, though its neighbour is left out', () => {
  const edited = { ...app, image: 'app:2' };
  const { editor, push } = openRig(pod(1, app, log), { policy: keyedPolicy });
  editor.set(list, [edited]);
  push(pod(2, log));
  push(pod(3, log, app));
  editor.set(list, [edited, log]);
  expect(editor.state.conflicts).toMatchObject([{ path: list }]);
});

test('an order is not held against the lost write that it was sent with', () => {
  const { editor, editors, push, answer } = openRig(pod(1, app, log), {
    policy: keyedPolicy,
    precondition: 'fields',
  });
  editor.set(list, [db, log, app]);
  editor.save();
  answer(504);
  push(pod(2, app));
  editor.confirm();
  answer(200, pod(3, app, log));
  editor.save();
  push(pod(4, db, app, log));
  answer(200, pod(4, db, app, log));
  expect(editors.unsaved).toEqual([]);
});

test("with opaque versions, a read that shows an answered write's value again shows a colleague's", () => {
  const { editor, answer } = openRig(coloured('a', 'red'), { lateTyping: 'keep' });
  const saveAndRead = (stored, read) => {
    editor.save();
    answer(200, stored);
    editor.confirm();
    answer(200, read);
  };
  editor.set(colour, 'blue');
  saveAndRead(coloured('b', 'blue'), coloured('b', 'blue'));
  editor.set(colour, 'red');
  saveAndRead(onlyVersion('c'), coloured('d', 'blue'));
  expect(editor.state).toMatchObject({ notKept: [colour], conflicts: [] });
});

test('a saved value that a colleague has put back was kept, though its echo was missed', () => {
  const { editor, answer } = openRig(coloured(1, 'red'));
  editor.set(colour, 'blue');
  editor.save();
  answer(200, coloured(2, 'blue'));
  editor.confirm();
  answer(200, coloured(3, 'red'));
  expect(editor.state).toMatchObject({ lastSave: 'stored', notKept: [], changes: [] });
});

test('so was a new key in a list without keys that a colleague has taken out again', () => {
  const { editor, answer } = openRig(pod(1, app));
  editor.set(list, [{ ...app, image: 'app:2', tty: true }]);
  editor.save();
  answer(200, pod(2, { ...app, image: 'app:2', tty: true }));
  editor.confirm();
  answer(200, pod(3, { ...app, image: 'app:2' }));
  expect(editor.state).toMatchObject({ lastSave: 'stored', notKept: [], changes: [] });
});

test('an item that is put first during the save of a reorder stays first in a recovery copy', () => {
  const { editor, push, answer } = openRig(pod(1, app, log), { policy: keyedPolicy });
  editor.set(list, [log, app]);
  editor.save();
  editor.set(list, [db, log]);
  push(pod(3, log, app), 'DELETED');
  answer(200, pod(2, log, app));
  expect(editor.state.draft.spec.containers).toEqual([db, log]);
});

test('a reorder that the server ignores is not kept, though an item has been put first since', () => {
  const { editor, answer } = openRig(pod(1, app, log), { policy: keyedPolicy });
  editor.set(list, [log, app]);
  editor.save();
  editor.set(list, [db, log, app]);
  answer(200, pod(1, app, log));
  expect(editor.state).toMatchObject({ lastSave: 'not-stored', notKept: [list] });
  expect(editor.state.draft.spec.containers).toEqual([db, log, app]);
});

test("with opaque versions, an answered write does not explain a colleague's value after a reload either", () => {
  const before = openRig(coloured('a', 'red'), { lateTyping: 'keep' });
  before.editor.set(colour, 'blue');
  before.editor.save();
  before.answer(200, coloured('b', 'blue'));
  before.editor.confirm();
  before.answer(200, coloured('b', 'blue'));
  before.editor.set(colour, 'red');
  before.editor.save();
  before.answer(200, coloured('c', 'red'));

  const { editor, answer } = openRig(coloured('d', 'blue'), { lateTyping: 'keep' });
  restoreDraft(editor, exportDraft(before.editor));
  editor.confirm();
  answer(200, coloured('d', 'blue'));
  expect(editor.state).toMatchObject({ notKept: [colour], conflicts: [] });
});

test('a saved file is over at its echo, though older events have merged lines into it and taken it away', () => {
  const filed = (version, file) => configMap(version, { file });
  const options = { policy: withTextMerge(defaultPolicy), precondition: 'fields' };
  const { editor, push, answer } = openRig(filed(1, 'a\n#\nc\n'), options);
  editor.set(['data', 'file'], 'A\n#\nc\n');
  editor.save();
  answer(200, filed(5, 'A\n#\nc\n'));
  push(filed(2, 'a\n#\nC\n'));
  push(configMap(3, {}));
  push(filed(4, 'a\n#\nc\n'));
  push(filed(5, 'A\n#\nc\n'));
  expect(editor.state).toMatchObject({ lastSave: 'stored', changes: [] });
});

test('an ignored removal that a colleague has made since leaves the save stored, also after a lost first try', () => {
  const defaulted = { ...app, tty: true };
  const options = { policy: keyedPolicy, precondition: 'fields' };
  const { editor, push, answer } = openRig(pod(1, defaulted, log), options);
  editor.set(list, [app]);
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, pod(1, defaulted, log));
  editor.save();
  push(pod(2, defaulted));
  push(pod(3, app));
  answer(200, pod(2, defaulted));
  expect(editor.state).toMatchObject({ lastSave: 'stored', notKept: [], changes: [] });
});
