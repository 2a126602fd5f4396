// Undo across the person's own saves, which are nobody else's work.
import { expect, test } from 'vitest';
import { commit, undoHistory } from '../../src/index.js';
import { withTextMerge } from '../../src/text-merge/index.js';
import { configMap, keyedPolicy, secret, widget } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';

const list = ['spec', 'containers'];
const [a, b, c] = ['a', 'b', 'c'].map((name) => ({ name, image: `${name}:1` }));
const pod = (version, ...containers) => widget(version, { containers });

function rigWith(object, policy = keyedPolicy) {
  const rig = openRig(object, { policy, lateTyping: 'keep' });
  const accept = (echo) => {
    rig.answer(200, echo);
    rig.push(echo);
  };
  return { ...rig, accept, history: undoHistory(rig.editor, { burstMs: 0 }) };
}

test.each([
  ['data', (version, text) => configMap(version, { key: text })],
  ['stringData', (version, text) => secret(version, { key: text })],
])('undoing a revert in %s does not conflict with the save that was on its way', (map, objectAt) => {
  const { editor, history, accept } = rigWith(objectAt(1, 'old'));
  editor.set([map, 'key'], 'sent');
  editor.save();
  editor.set([map, 'key'], 'later');
  editor.revert([map, 'key']);
  accept(objectAt(2, 'sent'));
  history.undo();
  expect(editor.state).toMatchObject({ conflicts: [], draft: { [map]: { key: 'later' } } });
});

test("an undo conflicts with a colleague's return to a value that an earlier save had stored", () => {
  const { editor, history, accept, push } = rigWith(configMap(1, { key: '0' }));
  for (const version of [2, 3, 4]) {
    editor.set(['data', 'key'], `${version}`);
    editor.save();
    accept(configMap(version, { key: `${version}` }));
  }
  push(configMap(5, { key: '2' }));
  history.undo();
  expect(editor.state.conflicts).toMatchObject([{ mine: '3', theirs: '2' }]);
});

test("an item that an undo removes is in conflict only at a colleague's field once it is typed into", () => {
  const { editor, history, push } = rigWith(pod(1, { ...a, tty: true }));
  editor.remove([...list, 0]);
  editor.set([...list, { name: 'a' }, 'stdin'], true);
  push(pod(2, { ...a, tty: true, cpu: '1' }));
  history.undo();
  editor.set([...list, { name: 'a' }, 'image'], 'a:2');
  expect(editor.state.conflicts.map(({ path }) => path.at(-1))).toEqual(['cpu']);
});

test('a move and a new item that are undone during their save do not conflict with its echo', () => {
  const { editor, history, accept } = rigWith(pod(1, a, b));
  editor.set(list, [b, a]);
  editor.set([...list, { name: 'c' }], c);
  editor.save();
  history.undo();
  history.undo();
  accept(pod(2, b, a, c));
  expect(editor.state).toMatchObject({ conflicts: [], draft: { spec: { containers: [a, b] } } });
});

test('a waiting commit removes no more than it was asked to, whatever is undone', () => {
  const first = configMap(1, { a: '1', b: '2' });
  const { editor, history, answer, requests } = rigWith(first);
  editor.remove(['data']);
  editor.set(['data', 'a'], '1');
  editor.confirm();
  commit(editor);
  history.undo();
  history.redo();
  answer(200, first);
  expect(requests.at(-1).json.data).toEqual({ b: null });
});

test('an undo does not open a conflict that was only the echo of a save', () => {
  const { editor, history, answer, push } = rigWith(pod(1, a, b));
  editor.set(list, [b, a]);
  editor.save();
  editor.set(list, [a, b]);
  push(pod(2, b, a));
  editor.set(list, [b, a]);
  answer(200, pod(2, b, a));
  history.undo();
  expect(editor.state).toMatchObject({ conflicts: [], draft: { spec: { containers: [a, b] } } });
});

test('the empty list that one undo leaves is no conflict for the next', () => {
  const { editor, history, accept } = rigWith(pod(1, a));
  editor.set([...list, { name: 'b' }], b);
  editor.set([...list, { name: 'b' }, 'env', { name: 'X' }, 'value'], '1');
  editor.save();
  accept(pod(2, a, { ...b, env: [{ name: 'X', value: '1' }] }));
  history.undo();
  history.undo();
  expect(editor.state).toMatchObject({ conflicts: [], draft: { spec: { containers: [a] } } });
});

test("undoing a file conflicts with a colleague's line that was merged and saved with it", () => {
  const file = (version, first, last) => configMap(version, { file: `${first}\n#\n${last}\n` });
  const { editor, history, accept, push } = rigWith(file(1, 'a', 'b'), withTextMerge(keyedPolicy));
  editor.remove(['data', 'file']);
  editor.set(['data', 'file'], file(0, 'mine', 'b').data.file);
  push(file(2, 'a', 'theirs'));
  editor.save();
  accept(file(3, 'mine', 'theirs'));
  history.undo();
  expect(editor.state.conflicts).toMatchObject([{ path: ['data', 'file'], mine: undefined }]);
});

test('undoing a discard does not conflict with the saved start of the same burst of typing', () => {
  const { editor, answer, push } = openRig(configMap(1, {}), { policy: withTextMerge(keyedPolicy) });
  const history = undoHistory(editor);
  editor.set(['data', 'file'], 'sent');
  editor.save();
  editor.set(['data', 'file'], 'later');
  editor.discard();
  push(configMap(2, { file: 'sent' }));
  answer(200, configMap(2, { file: 'sent' }));
  history.undo();
  expect(editor.state).toMatchObject({ conflicts: [], draft: { data: { file: 'later' } } });
});

test('undoing the revert of a removed map removes the map again, and does not leave it empty', () => {
  const { editor, history } = rigWith(configMap(1, { key: '0' }));
  editor.remove(['data']);
  editor.revert(['data']);
  history.undo();
  expect(editor.state.patch).toEqual({ data: null });
});

test("text that an undo brings back stands on one's own removal of its key, which it was typed during", () => {
  const text = ['stringData', 'a'];
  const { editor, push, answer } = openRig(secret(1, { a: 'old', b: 'old' }), { lateTyping: 'keep' });
  const history = undoHistory(editor, { burstMs: 0 });
  editor.remove(['data', 'a']);
  editor.save();
  editor.set(text, 'new');
  push(secret(2, { b: 'old' }));
  editor.remove(text);
  answer(200, secret(2, { b: 'old' }));
  history.undo();
  expect(editor.state).toMatchObject({ conflicts: [], patch: { stringData: { a: 'new' } } });
});

test("text that an undo brings back stands on the latest of one's own saves of its key", () => {
  const text = ['stringData', 'a'];
  const { editor, push, answer } = openRig(secret(1, { a: 'old', b: 'old' }), { lateTyping: 'keep' });
  const history = undoHistory(editor, { burstMs: 0 });
  editor.set(text, 'first');
  editor.save();
  editor.remove(['data', 'a']);
  editor.set(text, 'second');
  push(secret(2, { a: 'first', b: 'old' }));
  editor.remove(text);
  answer(200, secret(2, { a: 'first', b: 'old' }));
  editor.save();
  push(secret(3, { b: 'old' }));
  answer(200, secret(3, { b: 'old' }));
  history.undo();
  expect(editor.state).toMatchObject({ conflicts: [], patch: { stringData: { a: 'second' } } });
});

test("the removal of an item that an undo brings back stands on one's own save into that item", () => {
  const { editor, push, answer } = openRig(pod(1, a, b), { policy: keyedPolicy, lateTyping: 'keep' });
  const history = undoHistory(editor, { burstMs: 0 });
  const newer = { ...b, image: 'b:2' };
  editor.set(list, [a, newer]);
  editor.save();
  editor.set(list, [a]);
  push(pod(2, a, newer));
  editor.set(list, [a, { ...newer, tty: true }]);
  answer(200, pod(2, a, newer));
  history.undo();
  expect(editor.state).toMatchObject({ conflicts: [], patch: { spec: { containers: [a] } } });
});

test('undoing an unsaved list brings an item back to where a colleague has moved it', () => {
  const { editor, push } = openRig(pod(1, a, b), { policy: keyedPolicy });
  const history = undoHistory(editor);
  editor.set(list, [c, b]);
  push(pod(2, b, a));
  history.undo();
  expect(editor.state.changes).toEqual([]);
});

test("a colleague's value that the server kept against one's own save is no own work to undo", () => {
  const locked = ['data', 'locked'];
  const { editor, push, answer } = openRig(configMap(1, { a: 'a' }));
  const history = undoHistory(editor, { burstMs: 0 });
  editor.set(locked, 'mine');
  editor.remove(['data']);
  push(configMap(2, { a: 'a', locked: 'theirs' }));
  editor.keepLocal(['data']);
  editor.save();
  push(configMap(3, { locked: 'theirs' }));
  answer(200, configMap(3, { locked: 'theirs' }));
  history.undo();
  expect(editor.state.conflicts).toMatchObject([{ path: locked, mine: 'mine', theirs: 'theirs' }]);
});
