import { expect, test } from 'vitest';
import { undoHistory } from '../../src/index.js';
import { app, db, list, log, pod } from '../support/edited-objects.js';
import { keyedPolicy, status } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';

const item = (name) => [...list, { name }];
const open = (object, options?) => openRig(object, { policy: keyedPolicy, ...options });
const conflictsOf = (editor) => editor.state.conflicts.map(({ path }) => path);

test('putting a removed item back where it was conflicts with a move of it', () => {
  const { editor, push } = open(pod(1, app, log));
  editor.remove(item('log'));
  push(pod(2, log, app));
  expect(conflictsOf(editor)).toEqual([]);
  editor.set(item('log'), log);
  expect(conflictsOf(editor)).toEqual([list]);
});

test('putting it back where the server has it now, or reverting, is no conflict', () => {
  for (const putBack of [(editor) => editor.set(list, [log, app]), (editor) => editor.revert(item('log'))]) {
    const { editor, push } = open(pod(1, app, log));
    editor.remove(item('log'));
    push(pod(2, log, app));
    putBack(editor);
    expect(editor.state.changes).toEqual([]);
  }
});

test('a move among the items that the draft shows can be taken back without a conflict', () => {
  const { editor, push } = open(pod(1, app, log, db));
  editor.remove(item('db'));
  push(pod(2, log, app, db));
  editor.set(list, [app, log]);
  expect(conflictsOf(editor)).toEqual([]);
});

test("one's own move of an item that was removed during the save has been seen", () => {
  const { editor, push, answer } = open(pod(1, app, log), { lateTyping: 'keep' });
  editor.set(list, [log, app]);
  editor.save();
  editor.remove(item('log'));
  push(pod(2, log, app));
  answer(200, pod(2, log, app));
  editor.set(item('log'), log);
  expect(conflictsOf(editor)).toEqual([]);
});

test("a colleague's new item has not moved because the person does without it", () => {
  const { editor, push } = open(pod(1, app, log));
  editor.remove(list);
  push(pod(2, db, app, log));
  editor.set(list, [app, log]);
  editor.keepLocal(item('db'));
  editor.set(list, [log, app]);
  expect(conflictsOf(editor)).toEqual([]);
});

test('a lost write does not hold an order whose items have gone', () => {
  const { editor, editors, push, answer } = open(pod(1, app, log), { precondition: 'fields' });
  editor.set(list, [log, app]);
  editor.save();
  push(pod(2, db, app));
  answer(504);
  editor.confirm();
  answer(200, pod(2, db, app));
  expect(editors.unsaved).toEqual([]);
});

test('a rejected swap is not stored because one of its items has gone', () => {
  const { editor, answer } = open(pod(1, app, log));
  editor.set(list, [log, { name: 'app' }]);
  editor.save();
  answer(409, status(409));
  answer(200, pod(2, { name: 'app' }));
  expect(editor.state.lastSave).toBe('partly-stored');
});

test('an order that is undone during a save outlasts the removal of one of its items', () => {
  const { editor, push } = open(pod(1, app, log));
  const history = undoHistory(editor);
  editor.set(list, [log, app]);
  editor.remove(item('app'));
  editor.save();
  history.undo();
  history.undo();
  push(pod(2, log));
  expect(editor.state.draft.spec.containers).toEqual([app, log]);
});

test.each([
  ['item', (editor) => editor.remove(item('db')), (editor) => editor.set(item('db'), db)],
  ['list', (editor) => editor.remove(list), (editor) => editor.set(list, [app, db])],
])('a move conflicts with typing the %s in again while its removal is in conflict', (_, remove, retype) => {
  const { editor, push, answer } = open(pod(1, app));
  editor.set(item('db'), db);
  editor.save();
  remove(editor);
  push(pod(2, app, db));
  answer(200, pod(2, app, db));
  push(pod(3, db, app));
  retype(editor);
  expect(conflictsOf(editor)).toEqual([list]);
});

test('a move of a saved item that is held against its lost removal conflicts, though the echo was missed', () => {
  const { editor, answer } = open(pod(1, app, log), { precondition: 'fields' });
  editor.remove(item('log'));
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, pod(2, app));
  editor.set(item('log'), log);
  editor.save();
  answer(200, pod(3, app, log));
  editor.confirm();
  answer(200, pod(4, log, app));
  expect(conflictsOf(editor)).toEqual([list]);
});
