// What a commit sends when its turn comes, after much has happened.
import { first } from 'rxjs';
import { expect, test } from 'vitest';
import { commit, defaultPolicy, undoHistory } from '../../src/index.js';
import { withTextMerge } from '../../src/text-merge/index.js';
import { configMap, keyedPolicy, status, widget } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';

const sentData = (requests) => requests.filter(({ json }) => json).map(({ json }) => json.data);

test('a removed map that has come apart still loses the key that an earlier save brought', () => {
  const { editor, push, answer, requests, store } = openRig(configMap(1, { a: '1', b: '2' }));
  editor.rename(['data'], 'a', 'c');
  editor.save();
  editor.remove(['data']);
  commit(editor);
  answer(200, configMap(2, { c: '1', b: '2' }));
  store.objectEvents$.subscribe(({ type }) => {
    if (type !== 'modified') return;
    editor.set(['data', 'a'], '1');
    editor.keepLocal(['data', 'c']);
  });
  push(configMap(3, { c: '1' }));
  expect(sentData(requests).at(-1)).toEqual({ c: null });
});

test("a commit does not write a value that any later one has taken back to the server's", () => {
  const saved = configMap(2, { a: 'first', b: '1' });
  const { editor, push, answer, requests } = openRig(configMap(1, { a: 'old', b: '1' }), {
    lateTyping: 'keep',
  });
  for (const value of ['first', 'second', 'third', 'first']) {
    editor.set(['data', 'a'], value);
    commit(editor);
  }
  editor.set(['data', 'a'], 'later');
  answer(200, saved);
  push(saved);
  expect(sentData(requests)).toEqual([{ a: 'first' }]);
});

test("a field that is removed from a new item stays removed when a commit's second try sends it", () => {
  const pod = (version, ...containers) => widget(version, { containers });
  const image = ['spec', 'containers', { name: 'db' }, 'image'];
  const { editor, push, answer } = openRig(pod(1), { policy: keyedPolicy, lateTyping: 'keep' });
  editor.set(image, 'db:1');
  commit(editor);
  editor.remove(image);
  answer(409, status(409));
  answer(200, pod(2));
  answer(200, pod(3, { name: 'db', image: 'db:1' }));
  push(pod(3, { name: 'db', image: 'db:1' }));
  expect(editor.state.changes).toEqual([{ path: image, kind: 'delete', base: 'db:1', value: undefined }]);
});

test('a waiting commit does not write its older value after a save() that got in first', () => {
  const { editor, push, answer, requests } = openRig(configMap(1, { a: '0', b: '0' }), {
    lateTyping: 'keep',
  });
  editor.set(['data', 'b'], '1');
  editor.save();
  editor.state$
    .pipe(first(({ canSave, phase }) => canSave && phase === 'idle'))
    .subscribe(() => editor.save());
  editor.set(['data', 'a'], 'first');
  commit(editor);
  editor.set(['data', 'a'], 'second');
  push(configMap(2, { a: '0', b: '1' }));
  answer(200, configMap(2, { a: '0', b: '1' }));
  editor.set(['data', 'a'], 'third');
  push(configMap(3, { a: 'second', b: '1' }));
  answer(200, configMap(3, { a: 'second', b: '1' }));
  expect(requests.map(({ json }) => json.data)).toEqual([{ b: '1' }, { a: 'second' }]);
});

test('a commit that removes a map still removes a key whose conflict the person has resolved for that', () => {
  const { editor, push, answer, requests } = openRig(configMap(1, { a: '0' }));
  editor.set(['data', 'a'], '1');
  commit(editor);
  editor.remove(['data']);
  commit(editor);
  push(configMap(2, { a: '1' }));
  editor.set(['data', 'b'], 'later');
  editor.keepLocal(['data', 'a']);
  answer(200, configMap(2, { a: '1' }));
  expect(requests.map(({ json }) => json.data)).toEqual([{ a: '1' }, { a: null }]);
});

test("a waiting commit keeps its line when a colleague's text comes, goes and is back as it was", () => {
  const file = (version, ...values) =>
    configMap(version, { file: values.map((it) => `#\n${it}\n`).join('') });
  const { editor, push, answer, requests } = openRig(file(1, 'p', 'q', 'r'), {
    policy: withTextMerge(defaultPolicy),
  });
  editor.set(['data', 'file'], file(0, 'p', 'q', 'R').data.file);
  commit(editor);
  editor.set(['data', 'file'], file(0, 'mine', 'q', 'R').data.file);
  for (const next of [file(2, 'theirs', 'q', 'r'), configMap(3), file(4, 'p', 'q', 'r')]) push(next);
  answer(409, status(409));
  answer(200, file(4, 'p', 'q', 'r'));
  expect(requests.map(({ json }) => json?.data)).toEqual([
    file(0, 'p', 'q', 'R').data,
    undefined,
    file(0, 'p', 'q', 'R').data,
  ]);
});

test('a commit that removes a map leaves a key that has been typed back since', () => {
  const { editor, push, answer, requests } = openRig(configMap(1, { a: '1', b: '2' }));
  editor.set(['metadata', 'labels', 'tier'], 'gold');
  editor.save();
  editor.remove(['data']);
  commit(editor);
  editor.set(['data', 'a'], '1');
  const saved = configMap(2, { a: '1', b: '2' });
  saved.metadata.labels = { tier: 'gold' };
  answer(200, saved);
  push(saved);
  expect(sentData(requests).at(-1)).toEqual({ b: null });
});

test('a removed map that has come apart still loses the key that an earlier save has yet to bring', () => {
  const options = { lateTyping: 'keep', precondition: 'fields' };
  const { editor, push, answer, requests } = openRig(configMap(1, { a: '1', b: '2' }), options);
  editor.set(['data', 'c'], '3');
  editor.save();
  editor.remove(['data']);
  commit(editor);
  editor.set(['data', 'b'], '4');
  push(configMap(2, { a: '1', b: '4' }));
  push(configMap(3, { a: '1', b: '4', c: '3' }));
  answer(200, configMap(3, { a: '1', b: '4', c: '3' }));
  const removals = requests.at(-1).json.filter(({ op }) => op === 'remove');
  expect(removals.map(({ path }) => path)).toEqual(['/data/a', '/data/c']);
});

test.each([
  ['nothing else', 0],
  ['another line', 3],
])("a commit sends a file's other lines if a colleague changes one typed back, with %s typed", (_, c) => {
  const file = ['data', 'file'];
  const text = (a, b, c) => `a=${a}\n#\nb=${b}\n##\nc=${c}\n`;
  const filed = (version, value) => configMap(version, { file: value });
  const { editor, answer, requests } = openRig(filed(1, text(0, 0, 0)), {
    policy: withTextMerge(defaultPolicy),
  });
  editor.set(file, text(1, 1, 0));
  editor.confirm();
  commit(editor);
  editor.set(file, text(0, 1, c));
  answer(200, filed(2, text(2, 0, 0)));
  expect(requests.at(-1).json.data).toEqual({ file: text(2, 1, 0) });
});

test("a retried commit does not undo a colleague's move of an item that the draft lacks", () => {
  const list = ['spec', 'containers'];
  const [app, log, db] = ['app', 'log', 'db'].map((name) => ({ name }));
  const pod = (version, ...containers) => widget(version, { containers });
  const { editor, answer, requests } = openRig(pod(1, app, log), { policy: keyedPolicy });
  const history = undoHistory(editor);
  editor.set(list, [db, app]);
  commit(editor);
  history.undo();
  history.redo();
  answer(409, status(409));
  answer(200, pod(2, log, app));
  expect(requests.map(({ kind }) => kind)).toEqual(['write', 'read']);
});

test('a retried commit keeps what was typed before an undone burst, whatever is typed next', () => {
  const colour = ['data', 'colour'];
  const { editor, answer, requests } = openRig(configMap(1, { size: 'S' }));
  const history = undoHistory(editor);
  editor.set(colour, 'b');
  editor.set(['data', 'size'], 'M');
  editor.set(colour, 'bl');
  commit(editor);
  editor.set(colour, 'blu');
  history.undo();
  editor.set(colour, 'br');
  answer(409, status(409));
  answer(200, configMap(2, { size: 'S' }));
  expect(sentData(requests).at(-1)).toEqual({ colour: 'b', size: 'M' });
});

test('the echo of an earlier save does not let later typing into the file of a waiting commit', () => {
  const file = ['data', 'file'];
  const options = { policy: withTextMerge(defaultPolicy), lateTyping: 'keep' };
  const { editor, push, answer, requests } = openRig(configMap(1, { file: 'a\n#\nc\n' }), options);
  editor.set(file, 'A\n#\nc\n');
  editor.save();
  editor.set(file, 'A\n#\nC\n');
  commit(editor);
  editor.set(file, 'a\n#\nC\n');
  answer(200, configMap(2, { file: 'A\n#\nc\n' }));
  push(configMap(2, { file: 'A\n#\nc\n' }));
  expect(sentData(requests).at(-1)).toEqual({ file: 'A\n#\nC\n' });
});

test.each([
  ['lose', 'allow a b c z=0', 'a b c z=0 allow', 'a allow b c z=0', 'allow a b c z=2'],
  ['double', 'a b c allow z=0', 'allow a b c z=0', 'y a b c allow z=0', 'a b c allow z=2'],
])('a commit does not %s a moved line by sending half of the move', (_, ...texts) => {
  const [base, asked, typed, theirs] = texts.map((words) => `${words.replaceAll(' ', '\n')}\n`);
  const options = { policy: withTextMerge(defaultPolicy) };
  const { editor, answer, requests } = openRig(configMap(1, { file: base }), options);
  editor.set(['data', 'file'], asked);
  editor.confirm();
  commit(editor);
  editor.set(['data', 'file'], typed);
  answer(200, configMap(2, { file: theirs }));
  expect([editor.state.conflicts, requests.length]).toEqual([[], 1]);
});
