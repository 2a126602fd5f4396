// What a commit sends when its turn comes, after much has happened.
import { expect, test } from 'vitest';
import { commit } from '../../src/index.js';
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
