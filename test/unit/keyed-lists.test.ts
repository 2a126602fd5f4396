import { expect, test, vi } from 'vitest';
import { defaultPolicy, undoHistory, withKeyedLists, withOpenAPIKeyedLists } from '../../src/index.js';
import { keyedPolicy, widget } from '../support/objects.js';
import { openRig, thrownBy } from '../support/open-rig.js';

const list = ['spec', 'containers'];
const app = { name: 'app', image: 'app:1' };
const log = { name: 'log', image: 'log:1' };
const mesh = { name: 'mesh', image: 'mesh:1' };
const appImage = [...list, { name: 'app' }, 'image'];

function rig(containers, policy = keyedPolicy) {
  const { editor, push, answer } = openRig(widget(1, { containers }), { policy });
  let version = 1;
  const next = (containers) => widget(++version, { containers });
  return {
    editor,
    server: (containers) => push(next(containers)),
    echo(containers) {
      const object = next(containers);
      answer(200, object);
      push(object);
    },
    names: () => editor.state.draft.spec.containers.map(({ name }) => name),
  };
}

test('an edit made by index stays on its item when another is inserted before it', () => {
  const { editor, server } = rig([app]);
  editor.set([...list, 0, 'image'], 'app:2');
  server([mesh, app]);
  expect(editor.state.changes).toEqual([{ path: appImage, kind: 'update', base: 'app:1', value: 'app:2' }]);
  expect(editor.state.conflicts).toEqual([]);
  expect(editor.state.patch).toEqual({ spec: { containers: [mesh, { ...app, image: 'app:2' }] } });
});

test('without keys the list is one value, and the same insertion is a conflict', () => {
  const { editor, server } = rig([app], defaultPolicy);
  editor.set(appImage, 'app:2');
  server([mesh, app]);
  expect(editor.state.conflicts).toEqual([
    { path: list, base: [app], mine: [{ ...app, image: 'app:2' }], theirs: [mesh, app] },
  ]);
});

test('setting an absent key appends, and removing it again leaves nothing', () => {
  const { editor } = rig([app]);
  const level = [...list, { name: 'app' }, 'env', { name: 'LEVEL' }];
  editor.set([...level, 'value'], 'debug');
  expect(editor.state.changes).toMatchObject([
    { path: level, kind: 'add', value: { name: 'LEVEL', value: 'debug' } },
  ]);
  editor.remove(level);
  expect(editor.state.draft).toBe(editor.state.server);
});

test('an item is named by all of its keys, however it was selected', () => {
  const { editor } = rig([{ ...app, ports: [{ port: 80, protocol: 'TCP' }] }]);
  editor.set([...list, 0, 'ports', { port: 80 }, 'name'], 'http');
  expect(editor.state.changes[0].path).toEqual([
    ...list,
    { name: 'app' },
    'ports',
    { port: 80, protocol: 'TCP' },
    'name',
  ]);
  editor.revert([...list, 0, 'ports', { port: 80 }]);
  expect(editor.state.changes).toEqual([]);
});

test("a reorder survives, with the server's insertions after what preceded them", () => {
  const { editor, server, names } = rig([app, log]);
  editor.set(list, [log, app]);
  server([app, { ...log, image: 'log:2' }, mesh]);
  expect(editor.state.draft.spec.containers).toEqual([{ ...log, image: 'log:2' }, app, mesh]);
  expect(editor.state.conflicts).toEqual([]);
  server([log, app, mesh]);
  expect(names()).toEqual(['log', 'app', 'mesh']);
  expect(editor.state.changes).toEqual([]);
});

test('two different reorders conflict', () => {
  const { editor, server, names } = rig([app, log, mesh]);
  editor.set(list, [log, app, mesh]);
  server([app, mesh, log]);
  expect(editor.state.conflicts).toMatchObject([{ path: list }]);
  editor.keepLocal(list);
  expect(editor.state.conflicts).toEqual([]);
  expect(names()).toEqual(['log', 'app', 'mesh']);
});

test("an edit to an item follows the server's reorder", () => {
  const { editor, server, names } = rig([app, log]);
  editor.set(appImage, 'app:2');
  server([log, app]);
  expect(names()).toEqual(['log', 'app']);
  expect(editor.state.changes).toHaveLength(1);
});

test('the edits of an item that vanishes become one conflict with the whole item', () => {
  const { editor, server } = rig([app, log]);
  editor.set(appImage, 'app:2');
  editor.set([...list, 0, 'tty'], true);
  server([log]);
  expect(editor.state.conflicts).toEqual([
    {
      path: [...list, { name: 'app' }],
      base: app,
      mine: { ...app, image: 'app:2', tty: true },
      theirs: undefined,
    },
  ]);
  server([{ ...app, stdin: true }, log]);
  expect(editor.state.conflicts).toEqual([]);
  expect(editor.state.draft.spec.containers[0]).toEqual({ ...app, image: 'app:2', tty: true, stdin: true });
});

test('removing an item conflicts with a change to it, and revert puts it back in its place', () => {
  const { editor, server, names } = rig([app, log]);
  editor.remove([...list, 0]);
  server([{ ...app, image: 'app:2' }, log]);
  expect(editor.state.conflicts).toMatchObject([{ path: [...list, { name: 'app' }], mine: undefined }]);
  editor.revert([...list, { name: 'app' }]);
  expect(names()).toEqual(['app', 'log']);
});

test('an item that both sides add is merged field by field', () => {
  const { editor, server } = rig([app]);
  editor.set([...list, { name: 'log' }], { image: 'log:2' });
  server([app, { ...log, tty: true }]);
  expect(editor.state.conflicts).toMatchObject([
    { path: [...list, { name: 'log' }, 'image'], theirs: 'log:1' },
  ]);
  expect(editor.state.draft.spec.containers[1]).toEqual({ name: 'log', image: 'log:2', tty: true });
});

test('typing a key through a duplicate keeps both items in place', () => {
  const { editor, names } = rig([app, log, mesh]);
  editor.set([...list, 1, 'name'], 'app');
  expect(editor.state.changes).toMatchObject([{ path: list }]);
  editor.set([...list, 1, 'name'], 'app2');
  expect(names()).toEqual(['app', 'app2', 'mesh']);
  expect(editor.state.changes.map(({ kind }) => kind)).toEqual(['delete', 'add', 'update']);
});

test.each([
  ['duplicate', [app, app]],
  ['missing', [app, { image: 'x' }]],
])('%s keys from the server make the list one value', (_, containers) => {
  const { editor, server } = rig([app]);
  editor.set(appImage, 'app:2');
  server(containers);
  expect(editor.state.conflicts).toEqual([
    { path: list, base: [app], mine: [{ ...app, image: 'app:2' }], theirs: containers },
  ]);
});

test('an added item takes the defaults of its echo, apart from what was typed since', () => {
  const { editor, echo } = rig([app]);
  editor.set([...list, 1], { ...log, cpu: '0.5' });
  editor.save();
  editor.set([...list, 1, 'image'], 'log:2');
  echo([app, { ...log, cpu: '500m', pull: 'Always' }]);
  expect(editor.state.draft.spec.containers[1]).toEqual({
    ...log,
    image: 'log:2',
    cpu: '500m',
    pull: 'Always',
  });
  expect(editor.state.conflicts).toMatchObject([
    { path: [...list, { name: 'log' }, 'image'], theirs: 'log:1' },
  ]);
});

test('a reorder that is undone during its save is kept', () => {
  const { editor, echo, names } = rig([app, log]);
  editor.set(list, [log, app]);
  editor.save();
  editor.set(list, [app, log]);
  echo([log, app]);
  expect(names()).toEqual(['app', 'log']);
  expect(editor.state.conflicts).toMatchObject([{ path: list }]);
});

test('a whole OpenAPI document in place of a schema is refused', () => {
  const error = thrownBy(() => withOpenAPIKeyedLists(defaultPolicy, { openapi: '3.0.0', components: {} }));
  expect(error.message).toContain('the schema of one kind');
});

test("a colleague's change is taken in once a key that was typed through a duplicate is unique again", () => {
  const { editor, server } = rig([app, log]);
  editor.set([...list, 2], { name: 'app' });
  server([app, { ...log, image: 'log:2' }]);
  editor.set([...list, 2, 'name'], 'app2');
  expect(editor.state.conflicts).toEqual([]);
  expect(editor.state.draft.spec.containers).toEqual([app, { ...log, image: 'log:2' }, { name: 'app2' }]);
});

test('a field that is typed back in a vanished item stays when the item returns with another value', () => {
  const { editor, server } = rig([app, log]);
  editor.set(appImage, 'app:2');
  server([log]);
  editor.set(appImage, 'app:1');
  server([{ ...app, image: 'app:9' }, log]);
  expect(editor.state.conflicts).toEqual([{ path: appImage, base: 'app:1', mine: 'app:1', theirs: 'app:9' }]);
});

test('an item that is typed back into its old place during its removal keeps that place', () => {
  const { editor, echo, names } = rig([app, log]);
  editor.remove([...list, 0]);
  editor.save();
  editor.set(list, [app, log]);
  echo([log]);
  expect(names()).toEqual(['app', 'log']);
});

test('undoing a change of every item walks the list once, and not once for each', () => {
  const lookups = (length) => {
    const items = (image) => Array.from({ length }, (_, at) => ({ name: `c${at}`, image, args: ['run'] }));
    const listKeys = vi.fn((path) => (path.at(-1) === 'containers' ? ['name'] : undefined));
    const policy = withKeyedLists(defaultPolicy, listKeys);
    const { editor } = openRig(widget(1, { containers: items('old') }), { policy });
    const history = undoHistory(editor);
    editor.set(
      list,
      items('new').map((item) => ({ ...item, env: [] })),
    );
    listKeys.mockClear();
    history.undo();
    expect(editor.state.changes).toEqual([]);
    return listKeys.mock.calls.length;
  };
  expect(lookups(80) / lookups(20)).toBeLessThan(5);
});
