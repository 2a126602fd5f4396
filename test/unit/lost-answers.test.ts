import { expect, onTestFinished, test } from 'vitest';
import { autosave } from '../../src/index.js';
import { app, colour, coloured, db, list, pod } from '../support/edited-objects.js';
import { configMap, keyedPolicy, secret, status, widget } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';

test('an order is not reported as stored because the item around its list has gone', () => {
  const [a, b] = [{ name: 'a' }, { name: 'b' }];
  const object = widget(1, { containers: [{ name: 'app', env: [a] }] });
  const { editor, answer } = openRig(object, { policy: keyedPolicy });
  editor.set(['spec', 'containers', { name: 'app' }, 'env'], [b, a]);
  editor.save();
  answer(409, status(409));
  answer(200, widget(2, { containers: [] }));
  expect(editor.state.lastSave).toBe('not-stored');
});

test("under autosave, a conflict that comes apart leaves out the keys that hold one's own values", () => {
  const { editor, push, answer } = openRig(configMap(1, { colour: 'red', size: 'small' }));
  const saving = autosave(editor).subscribe();
  onTestFinished(() => saving.unsubscribe());
  editor.set(['data'], { colour: 'blue', size: 'large' });
  editor.save();
  editor.remove(['data']);
  answer(504);
  push(configMap(3, { colour: 'green', size: 'large' }));
  expect(editor.state.conflicts).toMatchObject([{ path: ['data'] }]);

  editor.set(['data', 'shape'], 'round');
  expect(editor.state.conflicts).toMatchObject([{ path: ['data', 'colour'], theirs: 'green' }]);
});

test('a write that was sent twice counts as stored when its event comes after a read that found nothing', () => {
  const { editor, push, answer } = openRig(configMap(1, { colour: 'red' }));
  editor.set(['data', 'colour'], 'blue');
  editor.save();
  answer(409, status(409));
  answer(404, status(404));
  push(configMap(2, { colour: 'blue' }));
  expect(editor.state.lastSave).toBe('stored');
});

test("new text for a Secret's key leaves no edit of its earlier text behind", () => {
  const password = ['stringData', 'password'];
  const { editor, push, answer } = openRig(secret(1, { password: 'old' }));
  editor.set(password, 'lost');
  editor.save();
  answer(504);
  editor.set(password, 'old');
  editor.confirm();
  answer(200, secret(1, { password: 'old' }));
  editor.save();
  answer(200, secret(1, { password: 'old' }));

  editor.set(password, 'new');
  push(secret(2, { password: 'theirs' }));
  expect(editor.state.changes).toMatchObject([{ path: password }]);
});

test('an edit of data that text in stringData overrides does not count as ignored', () => {
  const stored = secret(1, { password: 'new' });
  const { editor, answer } = openRig(stored);
  editor.remove(['data', 'password']);
  editor.set(['stringData', 'password'], 'NEW');
  editor.save();
  answer(200, stored);
  expect(editor.state).toMatchObject({ lastSave: 'stored', changes: [] });
});

test('a write that was sent twice counts as stored when a colleague has changed its field since', () => {
  const { editor, push, answer } = openRig(configMap(1, { colour: 'red' }));
  editor.set(['data', 'colour'], 'blue');
  editor.save();
  push(configMap(2, { colour: 'blue' }));
  push(configMap(3, { colour: 'green' }));
  answer(409, status(409));
  answer(200, configMap(3, { colour: 'green' }));
  expect(editor.state).toMatchObject({ lastSave: 'stored', outcome: { type: 'confirmed' }, changes: [] });
});

test('a saved value outlasts an earlier write that lands on top of it in another form', () => {
  const { editor, push, answer } = openRig(configMap(1, { colour: 'red' }), { precondition: 'fields' });
  editor.set(['data', 'colour'], 'BLUE');
  editor.save();
  push(configMap(2, { colour: 'green' }));
  answer(504);
  editor.confirm();
  answer(200, configMap(2, { colour: 'green' }));
  editor.keepLocal(['data', 'colour']);
  editor.set(['data', 'colour'], 'red');
  editor.save();
  answer(200, configMap(3, { colour: 'red' }));
  push(configMap(4, { colour: 'blue' }));
  expect(editor.state.conflicts).toMatchObject([{ mine: 'red', theirs: 'blue' }]);
});

test('under autosave, a lost write is still expected after the altered echo of its second try', () => {
  const { editor, push, answer } = openRig(configMap(1, { a: '1' }), { precondition: 'fields' });
  autosave(editor).subscribe();
  editor.remove(['data', 'a']);
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, configMap(1, { a: '1' }));
  editor.set(['data', 'b'], 'LOUD');
  editor.save();
  push(configMap(2, { b: 'loud' }));
  answer(200, configMap(2, { b: 'loud' }));
  editor.set(['data', 'a'], '1');
  editor.save();
  push(configMap(3, { a: '1', b: 'loud' }));
  answer(200, configMap(3, { a: '1', b: 'loud' }));
  push(configMap(4, { b: 'loud' }));
  expect(editor.state).toMatchObject({ conflicts: [], changes: [{ path: ['data', 'a'], value: '1' }] });
});

test('under autosave, two lost writes that land unseen, the earlier one last, do not conflict', () => {
  const { editor, answer } = openRig(coloured(1, 'red'), { precondition: 'fields' });
  const saving = autosave(editor).subscribe();
  onTestFinished(() => saving.unsubscribe());
  editor.set(colour, 'blue');
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, coloured(2, 'green'));
  editor.revert(colour);
  editor.set(colour, 'red');
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, coloured(4, 'blue'));
  expect(editor.state).toMatchObject({ conflicts: [], changes: [{ base: 'blue', value: 'red' }] });
});

test("a lost write that adds an item leaves later typing in it, though a colleague's item came and went", () => {
  const { editor, push, answer } = openRig(pod(1, app), { policy: keyedPolicy, precondition: 'fields' });
  const image = [...list, { name: 'db' }, 'image'];
  editor.set(list, [app, { ...db, tty: true }]);
  editor.save();
  answer(504);
  push(pod(2, app, { ...db, image: 'db:2' }));
  editor.set(image, 'db:2');
  push(pod(3, app));
  push(pod(4, app, { ...db, tty: true }));
  expect(editor.state.conflicts).toEqual([{ path: image, base: 'db:2', mine: 'db:2', theirs: 'db:1' }]);
});

test("under autosave, a lost removal of a map does not explain a colleague's removal of a key that it never had", () => {
  const { editor, push, answer } = openRig(configMap(1, { size: 'small' }), { precondition: 'fields' });
  const saving = autosave(editor).subscribe();
  onTestFinished(() => saving.unsubscribe());
  editor.remove(['data']);
  editor.save();
  answer(504);
  editor.discard();
  push(configMap(2, { size: 'small', colour: 'red' }));
  editor.set(colour, 'blue');
  push(configMap(3, { size: 'small' }));
  expect(editor.state.conflicts).toMatchObject([{ path: colour }]);
});

test('a saved field of an item follows a colleague once the lost write that added it has shown', () => {
  const { editor, push, answer } = openRig(pod(1, app), { policy: keyedPolicy, precondition: 'fields' });
  const inDb = (field) => [...list, { name: 'db' }, field];
  editor.set(list, [app, db]);
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, pod(2, app, db));
  editor.set(inDb('image'), 'db:2');
  editor.save();
  editor.set(inDb('tty'), true);
  push(pod(3, app, { ...db, image: 'db:2' }));
  answer(200, pod(3, app, { ...db, image: 'db:2' }));
  push(pod(4, app, { ...db, image: 'db:3' }));
  expect(editor.state).toMatchObject({ conflicts: [], changes: [{ path: inDb('tty') }] });
});

test("under autosave, a lost write does not explain a colleague's change of a value that it was not made against", () => {
  const { editor, push, answer } = openRig(coloured(1, 'red'), { precondition: 'fields' });
  const saving = autosave(editor).subscribe();
  onTestFinished(() => saving.unsubscribe());
  editor.set(colour, 'blue');
  editor.save();
  answer(504);
  editor.discard();
  push(coloured(2, 'green'));
  editor.set(colour, 'pink');
  push(coloured(3, 'blue'));
  expect(editor.state.conflicts).toEqual([{ path: colour, base: 'green', mine: 'pink', theirs: 'blue' }]);
});
