import { describe, expect, test } from 'vitest';
import { readOnlyPolicy, regionPolicy } from '../../src/index.js';
import { configMap, secret, widget } from '../support/objects.js';
import { openRig, thrownBy } from '../support/open-rig.js';

const colour = ['data', 'colour'];
const lastApplied = 'kubectl.kubernetes.io/last-applied-configuration';

describe('three-way reconciliation', () => {
  test('without edits the draft is the server object, and follows it', () => {
    const { editor, store, push } = openRig(configMap(1, { colour: 'red' }));
    push(configMap(2, { colour: 'green' }));
    expect(editor.state.draft).toBe(store.get('u1'));
    expect(editor.state).toMatchObject({ changes: [], patch: null, canSave: false });
  });

  test('an edit stays while other fields follow the server', () => {
    const { editor, push } = openRig(configMap(1, { colour: 'red', size: 's' }));
    editor.set(colour, 'blue');
    push(configMap(2, { colour: 'red', size: 'm' }));
    expect(editor.state.draft.data).toEqual({ colour: 'blue', size: 'm' });
    expect(editor.state.changes).toEqual([{ path: colour, kind: 'update', base: 'red', value: 'blue' }]);
    expect(editor.state).toMatchObject({ conflicts: [], patch: { data: { colour: 'blue' } }, canSave: true });
  });

  test('an edit is dropped when the server reaches it, and when it is typed back', () => {
    const { editor, push } = openRig(configMap(1, { colour: 'red' }));
    editor.set(colour, 'blue');
    push(configMap(2, { colour: 'blue' }));
    push(configMap(3, { colour: 'green' }));
    expect(editor.state.draft.data.colour).toBe('green');
    editor.set(colour, 'greenish');
    editor.set(colour, 'green');
    expect(editor.state.draft).toBe(editor.state.server);
  });

  const conflicted = () => {
    const rig = openRig(configMap(1, { colour: 'red' }));
    rig.editor.set(colour, 'blue');
    rig.push(configMap(2, { colour: 'green' }));
    return rig;
  };

  test('a conflict survives further typing, even back to the base', () => {
    const { editor } = conflicted();
    editor.set(colour, 'red');
    expect(editor.state.conflicts).toEqual([{ path: colour, base: 'red', mine: 'red', theirs: 'green' }]);
    expect(editor.state.canSave).toBe(false);
  });

  test.each([
    ['the server reaches the local value', ({ push }) => push(configMap(3, { colour: 'blue' })), 'blue', 0],
    ['the server returns to the base', ({ push }) => push(configMap(3, { colour: 'red' })), 'blue', 1],
    ['it is reverted', ({ editor }) => editor.revert(colour), 'green', 0],
    ['its parent is reverted', ({ editor }) => editor.revert(['data']), 'green', 0],
    ['the local value is kept', ({ editor }) => editor.keepLocal(colour), 'blue', 1],
    ['all is discarded', ({ editor }) => editor.discard(), 'green', 0],
  ])('a conflict clears when %s', (_, resolve, value, changes) => {
    const rig = conflicted();
    resolve(rig);
    expect(rig.editor.state.conflicts).toEqual([]);
    expect(rig.editor.state.draft.data.colour).toBe(value);
    expect(rig.editor.state.changes).toHaveLength(changes);
  });

  test('keeping the local value covers only what has been shown', () => {
    const { editor, push } = conflicted();
    editor.keepLocal(colour);
    push(configMap(3, { colour: 'black' }));
    expect(editor.state.conflicts).toEqual([{ path: colour, base: 'green', mine: 'blue', theirs: 'black' }]);
  });

  test('removing a map conflicts with a key that somebody adds to it', () => {
    const { editor, push } = openRig(configMap(1, { a: '1' }));
    editor.remove(['data']);
    expect(editor.state.patch).toEqual({ data: null });
    push(configMap(2, { a: '1', b: '2' }));
    expect(editor.state.conflicts).toMatchObject([{ path: ['data'], mine: undefined }]);
  });

  test('a new key conflicts when its parent stops being a map', () => {
    const { editor, push } = openRig(widget(1, { size: { min: 1 } }));
    editor.set(['spec', 'size', 'max'], 2);
    push(widget(2, { size: 'auto' }));
    expect(editor.state.conflicts).toEqual([
      { path: ['spec', 'size'], base: { min: 1 }, mine: { min: 1, max: 2 }, theirs: 'auto' },
    ]);
  });

  test('what an event did not change keeps its identity', () => {
    const { editor, push } = openRig(widget(1, { a: { b: 1 }, c: {} }, { status: { n: 1 } }));
    editor.set(['spec', 'a', 'b'], 2);
    const before = editor.state;
    push(widget(2, { a: { b: 1 }, c: {} }, { status: { n: 2 } }));
    expect(editor.state.draft.status).toEqual({ n: 2 });
    expect(editor.state.draft.spec).toBe(before.draft.spec);
    expect(editor.state.changes).toBe(before.changes);
    expect(editor.state.patch).toBe(before.patch);
    expect(Object.isFrozen(editor.state.draft.spec.a)).toBe(true);
  });

  test('changes keep their order when the server joins them into a whole, or splits that again', () => {
    const { editor, push } = openRig(widget(1, { a: { x: 1 }, b: 1 }));
    editor.set(['spec', 'a', 'x'], 2);
    editor.set(['spec', 'b'], 2);
    for (const [version, a] of [
      [2, 'auto'],
      [3, { x: 1 }],
    ]) {
      push(widget(version, { a, b: 1 }));
      expect(editor.state.changes.map(({ path }) => path[1])).toEqual(['a', 'b']);
    }
  });

  test('changes keep their order while somebody types', () => {
    const { editor, push } = openRig(configMap(1, { a: '1', b: '1' }));
    editor.set(['data', 'b'], '2');
    editor.set(['data', 'a'], '2');
    editor.set(['data', 'b'], '3');
    push(configMap(2, { a: '1', b: '1', c: '1' }));
    expect(editor.state.changes.map(({ path }) => path[1])).toEqual(['b', 'a']);
  });
});

describe('values', () => {
  test.each([
    ['an empty string is a value', ['spec', 'a'], '', { a: '' }],
    ['null removes', ['spec', 'a'], null, { a: null }],
    ['an empty map is sent', ['spec', 'new'], {}, { new: {} }],
    ['an empty list is sent', ['spec', 'new'], [], { new: [] }],
    ['a replaced map loses its other keys', ['spec', 'map'], { x: 1, z: 3 }, { map: { y: null, z: 3 } }],
    ['a list is written whole', ['spec', 'list', 1], 'c', { list: ['a', 'c'] }],
    ['the index after the last appends', ['spec', 'list', 2], 'c', { list: ['a', 'b', 'c'] }],
    ['parents are created', ['spec', 'p', 'q'], 1, { p: { q: 1 } }],
    ['undefined members are left out', ['spec', 'new'], { a: undefined, b: 1 }, { new: { b: 1 } }],
  ])('%s', (_, path, value, spec) => {
    const { editor } = openRig(widget(1, { a: 'x', map: { x: 1, y: 2 }, list: ['a', 'b'] }));
    editor.set(path, value);
    expect(editor.state.patch).toStrictEqual({ spec });
  });

  test('adding a key to an absent map and removing it leaves nothing', () => {
    const { editor } = openRig(configMap(1));
    editor.set(colour, 'red');
    editor.remove(colour);
    expect(editor.state.draft).toBe(editor.state.server);
  });

  test('a null that the server holds is no change when it is set back', () => {
    const { editor } = openRig(widget(1, { template: { metadata: { creationTimestamp: null } } }));
    editor.set(['spec'], structuredClone(editor.state.draft.spec));
    expect(editor.state.changes).toEqual([]);
  });

  test.each(['__proto__', 'constructor', 'toString'])('%s is an ordinary key', (key) => {
    const { editor, requests, push } = openRig(widget(1, {}));
    editor.set(['spec', key, 'polluted'], 'yes');
    push(widget(2, { other: 1 }));
    editor.save();
    expect(requests[0].body).toContain(`"spec":{"${key}":{"polluted":"yes"}}`);
    expect(({} as any).polluted).toBeUndefined();
  });

  test('set copies its arguments', () => {
    const { editor } = openRig(widget(1, {}));
    const [path, list] = [['spec', 'list'], [{ a: 1 }]];
    editor.set(path, list);
    list[0].a = 2;
    path[1] = 'other';
    expect(editor.state.patch).toEqual({ spec: { list: [{ a: 1 }] } });
  });

  test('rename moves a value, and never onto another', () => {
    const { editor } = openRig(configMap(1, { a: '1', b: '2' }));
    expect(thrownBy(() => editor.rename(['data'], 'a', 'b')).message).toBe(
      'Cannot set data.b: that key is in use.',
    );
    expect(thrownBy(() => editor.rename(['data'], 'x', 'y')).message).toContain('there is no data.x');
    editor.rename(['data'], 'a', 'c');
    expect(editor.state.patch).toEqual({ data: { a: null, c: '1' } });
  });

  const circular: any = {};
  circular.self = circular;
  test.each([
    [['spec', 'a'], undefined, 'JSON cannot hold Undefined'],
    [['spec', 'a'], NaN, 'JSON cannot hold NaN'],
    [['spec', 'a'], { when: new Date(0) }, 'JSON cannot hold Date'],
    [['spec', 'a'], 1n, 'JSON cannot hold BigInt'],
    [['spec', 'a'], [() => 1], 'JSON cannot hold Function'],
    [['spec', 'a'], circular, 'circular'],
    [['spec', 'a', 'b'], 1, 'spec.a is not a map'],
    [['spec', 0], 1, 'spec is not a list'],
    [['spec', 'list', 3], 1, 'past the end'],
    [['spec', 'list', -1], 1, 'A path is an array'],
    ['spec.a', 1, 'A path is an array'],
  ])('misuse %# throws, names its cause and changes nothing', (path: any, value, message) => {
    const { editor } = openRig(widget(1, { a: 'x', list: [] }));
    editor.set(['spec', 'typed'], 1);
    const before = editor.state;
    const error = thrownBy(() => editor.set(path, value));
    expect(error).toMatchObject({ code: 'INVALID_ARGUMENT', message: expect.stringContaining(message) });
    expect(editor.state).toBe(before);
  });

  test('removing what is not there changes nothing', () => {
    const { editor } = openRig(widget(1, { a: 'x', list: [] }));
    for (const path of [
      ['spec', 'a', 'b'],
      ['spec', 'list', 3],
      ['spec', 0],
      ['spec', 'b'],
    ])
      editor.remove(path);
    expect(editor.state.changes).toEqual([]);
  });
});

describe('policies', () => {
  const everything = regionPolicy([[]]);

  test.each([
    [undefined, ['status', 'ready'], 'the edit policy does not allow it'],
    [readOnlyPolicy, colour, 'the edit policy does not allow it'],
    [regionPolicy([['data', 'size']]), colour, 'the edit policy does not allow it'],
    [everything, ['metadata', 'managedFields', 0], 'it is a field that Kubernetes maintains'],
    [everything, ['metadata', 'annotations', lastApplied], 'it is a field that Kubernetes maintains'],
    [everything, ['metadata', 'resourceVersion'], 'it is a field that Kubernetes maintains'],
    [everything, ['metadata', 'annotations'], 'edit it one key at a time'],
    [everything, ['metadata'], 'edit it one key at a time'],
  ])('read-only path %# is refused with its reason', (policy, path, reason) => {
    const { editor } = openRig(configMap(1, { colour: 'red' }), { policy });
    const refusal = { code: 'READ_ONLY', message: expect.stringContaining(reason) };
    expect(editor.isEditable(path)).toBe(false);
    expect(thrownBy(() => editor.set(path, 'x'))).toMatchObject(refusal);
    expect(thrownBy(() => editor.remove(path))).toMatchObject(refusal);
    expect(editor.state.changes).toEqual([]);
  });

  test('an annotation is edited beside the last-applied one, which follows the server', () => {
    const annotated = (version, applied) =>
      configMap(version, {}, { annotations: { [lastApplied]: applied } });
    const { editor, push } = openRig(annotated(1, '{}'));
    editor.set(['metadata', 'annotations', 'example.com/owner'], 'ops');
    push(annotated(2, '{"a":1}'));
    expect(editor.state.draft.metadata.annotations[lastApplied]).toBe('{"a":1}');
    expect(editor.state.patch).toEqual({ metadata: { annotations: { 'example.com/owner': 'ops' } } });
  });

  test('setting a parent cannot change a field that the policy withholds', () => {
    const policy = { isEditable: (path) => path[1] !== 'locked' };
    const { editor } = openRig(widget(1, { locked: 1, open: 1 }), { policy });
    expect(thrownBy(() => editor.set(['spec'], { locked: 2, open: 2 })).message).toContain(
      'spec.locked is read-only',
    );
    editor.set(['spec'], { locked: 1, open: 2 });
    expect(editor.state.patch).toEqual({ spec: { open: 2 } });
  });

  test('an edit whose path becomes read-only is a conflict that only revert clears', () => {
    let open = true;
    const { editor, push } = openRig(configMap(1, { colour: 'red' }), { policy: { isEditable: () => open } });
    editor.set(colour, 'blue');
    open = false;
    push(configMap(2, { colour: 'red' }));
    editor.keepLocal(colour);
    expect(editor.state).toMatchObject({ conflicts: [{ path: colour, mine: 'blue' }], patch: null });
    editor.revert(colour);
    expect(editor.state.conflicts).toEqual([]);
  });

  test('a root that is not a list of keys is refused', () => {
    expect(thrownBy(() => regionPolicy(['spec'] as any)).message).toContain('array of map keys');
  });
});

describe("a Secret's stringData", () => {
  const token = ['stringData', 'token'];

  test('takes its base and conflicts from data', () => {
    const { editor, push } = openRig(secret(1, { token: 'old' }));
    editor.set(token, 'mine');
    expect(editor.state.changes).toEqual([{ path: token, kind: 'update', base: btoa('old'), value: 'mine' }]);
    push(secret(2, { token: 'rotated' }));
    editor.set(token, 'mine!');
    expect(editor.state.conflicts).toMatchObject([
      { path: token, base: btoa('old'), theirs: btoa('rotated') },
    ]);
  });

  test('stays in the draft when it spells the stored text', () => {
    const { editor, push } = openRig(secret(1, { token: 'old' }));
    editor.set(token, 'old');
    push(secret(2, { token: 'old', other: 'x' }));
    expect(editor.state.draft.stringData).toEqual({ token: 'old' });
  });

  test('keeps the base of each key when it was edited as a whole', () => {
    const { editor, push, answer } = openRig(secret(1, { token: 'old' }));
    editor.set(['stringData'], {});
    editor.save();
    editor.set(token, 'mine');
    push(secret(2, { token: 'rotated' }));
    answer(403);
    expect(editor.state.conflicts).toMatchObject([
      { path: token, base: btoa('old'), theirs: btoa('rotated') },
    ]);
  });

  test('is dropped when data reaches it', () => {
    const { editor, push } = openRig(secret(1, { token: 'old' }));
    editor.set(token, 'süß');
    push(secret(2, { token: 'süß' }));
    expect(editor.state.changes).toEqual([]);
  });

  test('is cleared by a save that changed nothing', () => {
    const { editor, answer } = openRig(secret(1, { token: 'old' }));
    editor.set(token, 'old');
    editor.save();
    answer(200, secret(1, { token: 'old' }));
    expect(editor.state).toMatchObject({ changes: [], notKept: [], phase: 'idle' });
  });
});
