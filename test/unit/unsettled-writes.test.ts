import { expect, test } from 'vitest';
import { configMap, keyedPolicy, status, widget } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';

const list = ['spec', 'containers'];
const app = { name: 'app', image: 'app:1' };
const log = { name: 'log', image: 'log:1' };
const logImage = [...list, { name: 'log' }, 'image'];
const colour = ['data', 'colour'];

test('a field removed from a new item stays removed when a write of unknown outcome adds the item', () => {
  const { editor, push, answer } = openRig(widget(1, { containers: [app] }), { policy: keyedPolicy });
  editor.set(logImage, 'log:1');
  editor.save();
  editor.remove(logImage);
  answer(504);
  push(widget(2, { containers: [app, log] }));
  expect(editor.state.draft.spec.containers).toEqual([app, { name: 'log' }]);
  expect(editor.state.conflicts).toEqual([{ path: logImage, theirs: 'log:1' }]);
});

test('a new map that is emptied during its save stays empty at the echo', () => {
  const { editor, push, answer } = openRig(widget(1, {}));
  editor.set(['spec', 'limits', 'cpu'], '1');
  editor.save();
  editor.set(['spec', 'limits'], {});
  push(widget(2, { limits: { cpu: '1' } }));
  answer(200, widget(2, {}));
  expect(editor.state.draft.spec.limits).toEqual({});
});

test('a key typed back into a map that is being removed survives the refusal of that write', () => {
  const { editor, push, answer } = openRig(configMap(1, { colour: 'red' }));
  editor.remove(['data']);
  editor.save();
  push(configMap(2, { colour: 'green' }));
  editor.set(colour, 'red');
  answer(409, status(409));
  expect(editor.state.conflicts).toEqual([{ path: colour, base: 'red', mine: 'red', theirs: 'green' }]);
});

test.each([
  ['keep', 'log:2'],
  ['conflict', 'log:1'],
])(
  "with '%s', an item that is typed into during its save and then vanishes has %s in its base",
  (lateTyping, image) => {
    const options = { policy: keyedPolicy, lateTyping };
    const { editor, push, answer } = openRig(widget(1, { containers: [app, log] }), options);
    editor.set(logImage, 'log:2');
    editor.save();
    answer(200, widget(2, {}));
    editor.set(logImage, 'log:3');
    editor.set([...list, { name: 'log' }, 'tty'], true);
    push(widget(3, { containers: [app] }));
    expect(editor.state.conflicts).toMatchObject([{ base: { name: 'log', image } }]);
  },
);

test('typing back survives an object that leaves its selector and returns before the echo', () => {
  const red = (version) => configMap(version, { colour: 'red' });
  const { editor, editors, push, answer } = openRig(red(1), { precondition: 'fields' });
  editor.set(colour, 'blue');
  editor.save();
  editor.set(colour, 'red');
  answer(200, configMap(4));
  push(red(2), 'DELETED');
  expect([editor.state.phase, editors.unsaved]).toEqual(['idle', []]);
  push(red(3), 'ADDED');
  expect(editor.state.phase).toBe('awaiting-echo');
  push(configMap(4, { colour: 'blue' }));
  expect(editor.state.conflicts).toEqual([{ path: colour, base: 'red', mine: 'red', theirs: 'blue' }]);
});

test("late typing that is kept does not take somebody else's key in the echo as seen", () => {
  const options = { precondition: 'fields', lateTyping: 'keep' };
  const { editor, push, answer } = openRig(configMap(1, { colour: 'red' }), options);
  editor.set(colour, 'blue');
  editor.save();
  editor.remove(['data']);
  answer(200, configMap(3));
  push(configMap(2, { colour: 'red', size: 'large' }));
  push(configMap(3, { colour: 'blue', size: 'large' }));
  expect(editor.state.conflicts).toMatchObject([{ path: ['data'], base: { colour: 'blue' } }]);
});

test('typing made against a version after the echo is not rebased when the response comes', () => {
  const options = { policy: keyedPolicy, lateTyping: 'keep' };
  const { editor, push, answer } = openRig(widget(1, { containers: [app, log] }), options);
  editor.remove([...list, { name: 'log' }]);
  editor.save();
  push(widget(2, { containers: [app] }));
  push(widget(3, { containers: [app, log] }));
  editor.set([...list, { name: 'log' }], { name: 'log' });
  answer(200, widget(2, {}));
  expect(editor.state.changes).toEqual([{ path: logImage, kind: 'delete', base: 'log:1' }]);
  expect(editor.state.conflicts).toEqual([]);
});

test.each(['green', 'red'])(
  'typing the saved value again, over a later %s, outlasts a slow response',
  (colour) => {
    const { editor, push, answer } = openRig(configMap(1, { colour: 'red' }));
    editor.set(['data', 'colour'], 'blue');
    editor.save();
    push(configMap(2, { colour: 'blue' }));
    push(configMap(3, { colour }));
    editor.set(['data', 'colour'], 'blue');
    answer(200, configMap(2, { colour: 'blue' }));
    expect(editor.state).toMatchObject({
      phase: 'idle',
      conflicts: [],
      changes: [{ base: colour, value: 'blue' }],
    });
  },
);

test("removing a map is held against a write of one of its keys, when the server's map goes and returns", () => {
  const { editor, push } = openRig(configMap(1, { a: '1' }), { precondition: 'fields' });
  editor.set(['data', 'c'], 'mine');
  editor.save();
  editor.remove(['data']);
  push(configMap(2));
  push(configMap(3, { c: 'mine' }));
  expect(editor.state.draft.data).toBeUndefined();
  expect(editor.state.conflicts).toMatchObject([{ path: ['data'], theirs: { c: 'mine' } }]);
});

test('an inner item that is missing when its outer item returns during a write is listed whole', () => {
  const web = { name: 'web', env: [{ name: 'a', value: 'old' }] };
  const item = ['spec', 'containers', { name: 'web' }, 'env', { name: 'a' }];
  const { editor, push } = openRig(widget(1, { containers: [web] }), { policy: keyedPolicy });
  editor.set([...item, 'value'], 'mine');
  editor.save();
  push(widget(2, {}));
  push(widget(3, { containers: [{ name: 'web' }] }));
  expect(editor.state.changes).toMatchObject([
    { path: item, kind: 'add', value: { name: 'a', value: 'mine' } },
  ]);
});

test('notKept names the field that the server put back in an item that was held whole', () => {
  const containers = [{ name: 'web', pull: 'always' }];
  const item = [...list, { name: 'web' }];
  const { editor, push, answer } = openRig(widget(1, { containers }), { policy: keyedPolicy });
  editor.remove(item);
  editor.save();
  answer(502);
  editor.set(item, { name: 'web' });
  editor.confirm();
  answer(200, widget(1, { containers }));
  editor.save();
  answer(200, widget(2, { containers }));
  push(widget(2, { containers }));
  expect(editor.state.notKept).toEqual([[...item, 'pull']]);
});

test('the saved value, typed again over a later one, stays in the recovery copy', () => {
  const { editor, push, answer } = openRig(configMap(1, { colour: 'red' }));
  editor.set(['data', 'colour'], 'blue');
  editor.save();
  push(configMap(2, { colour: 'blue' }));
  push(configMap(3, { colour: 'green' }));
  editor.set(['data', 'colour'], 'blue');
  push(configMap(3, { colour: 'green' }), 'DELETED');
  answer(200, configMap(2, { colour: 'blue' }));
  expect(editor.state).toMatchObject({ removed: {}, changes: [{ base: 'green', value: 'blue' }] });
});
