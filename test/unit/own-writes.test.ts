// A draft tells the effects of its own writes from those of others, however late or altered they come.
import { expect, test } from 'vitest';
import { undoHistory } from '../../src/index.js';
import { configMap, keyedPolicy, secret, widget } from '../support/objects.js';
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

test("a lost write of a Secret's text holds nothing once the same text is saved", () => {
  const { editor, editors, push, answer } = openRig(secret(1, {}), { precondition: 'fields' });
  editor.set(['stringData', 'token'], 'T');
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, secret(1, {}));
  editor.save();
  answer(200, secret(2, { token: 'T' }));
  push(secret(3, {}));
  expect(editors.unsaved).toEqual([]);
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
