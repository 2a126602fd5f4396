import { describe, expect, test } from 'vitest';
import { consolePolicy } from '../../src/index.js';
import { withTextMerge } from '../../src/text-merge/index.js';
import { printYaml } from '../../src/yaml/print.js';
import { configMap, keyedPolicy, secret, widget } from '../support/objects.js';
import { projectedRig, projectedSecret } from '../support/projected-rig.js';
import { app, lastApplied, mesh, open, web, withView } from './open-view.js';

/** Types after `anchor`, a character at a time, and calls `between` after each. */
function typeSlowly(view, anchor, keys, between = () => undefined) {
  [...keys].reduce((before, key) => {
    expect(view.state.text).toContain(before);
    view.setText(view.state.text.replace(before, before + key));
    between();
    return before + key;
  }, anchor);
}

describe('half-typed text outlasts a status change after every character', () => {
  test.each([
    [
      'a first annotation',
      'uid: u1',
      '\n  annotations:\n    a: b',
      { metadata: { annotations: { a: 'b' } } },
    ],
    ['a first label', 'uid: u1', '\n  labels:\n    a: "1"', { metadata: { labels: { a: '1' } } }],
    ['a block', 'replicas: 1', '\n  file: |\n    a\n\n    b', { spec: { file: 'a\n\nb\n' } }],
    ['an item', 'app:1', '\n  - name: mesh\n    image: mesh:1', { spec: { containers: [app, mesh] } }],
    [
      'a nested list',
      'app:1',
      '\n    env:\n    - name: A\n      value: b # why',
      { spec: { containers: [{ ...app, env: [{ name: 'A', value: 'b' }] }] } },
    ],
  ])('%s', (_, anchor, keys, patch) => {
    for (const policy of [keyedPolicy, undefined]) {
      const { editor, view, push } = open(web(1), { policy });
      let version = 1;
      typeSlowly(view, anchor, keys, () => push(web(++version, {}, version)));
      expect(view.state).toMatchObject({ problems: [], text: expect.stringContaining(`ready: ${version}`) });
      expect([editor.state.patch, editor.state.conflicts]).toEqual([patch, []]);
    }
  });

  test('an emptied value of the only label', () => {
    const { view, type, push } = open(web(1));
    type('uid: u1', 'uid: u1\n  labels:\n    a: b');
    type('a: b', 'a: ');
    push(web(2, {}, 1));
    expect(view.state.text).toMatch(/labels:\n {4}a: \n[^]*ready: 1/);
  });
});

test('typing goes on after the last annotation is deleted', () => {
  const { editor, view, type } = open(configMap(1, { a: 'b' }, { annotations: { note: 'x' } }));
  type('  annotations:\n    note: x\n', '');
  type('a: b', 'a: c');
  expect(view.state).toMatchObject({ problems: [], text: expect.not.stringContaining('annotations') });
  expect(editor.state.patch).toEqual({ metadata: { annotations: { note: null } }, data: { a: 'c' } });
});

test('a line that is deleted and typed again leaves nothing of the fields that fell under its neighbour', () => {
  const { editor, view, type } = open(widget(1, { pod: { size: 1, limits: {} } }));
  type('spec:', '#spec:');
  expect(view.state.problems).toMatchObject([{ path: ['metadata', 'pod', 'size'] }]);
  type('#spec:', 'spec:');
  expect([editor.state.changes, view.state.problems]).toEqual([[], []]);
});

describe('a list that a form edits while the text does not parse', () => {
  const containers = ['spec', 'containers'];
  const edited = { ...app, image: 'app:2' };
  const broken = (options?) => {
    const rig = open(web(1, { containers: [app, mesh] }), options);
    rig.type('app:1', '"app:2');
    return { ...rig, mend: () => rig.type('"app:2', 'app:2') };
  };

  test("keeps the form's new item", () => {
    const { editor, mend } = broken();
    editor.set([...containers, 2], { name: 'logs' });
    mend();
    expect(editor.state.draft.spec.containers).toEqual([edited, mesh, { name: 'logs' }]);
  });

  test("keeps the form's edit when the text's list has lost its keys", () => {
    const { editor, type } = broken({ policy: keyedPolicy });
    editor.set([...containers, 1, 'tty'], true);
    type('"app:2', 'app:1\n  - image: new');
    expect(editor.state.draft.spec.containers).toEqual([app, { image: 'new' }, { ...mesh, tty: true }]);
  });

  test('does not get an item twice that both have added', () => {
    const { editor, view, type } = broken();
    editor.set(containers, [app, { name: 'logs', tty: true }, mesh]);
    type('"app:2', 'app:1\n  - name: logs');
    expect(editor.state.draft.spec.containers).toHaveLength(3);
    expect(view.state.problems).toMatchObject([{ kind: 'outdated' }]);
  });

  test('is not merged by position after a reorder, and says so until the change is undone', () => {
    const { editor, view, type, mend } = broken();
    editor.set(containers, [mesh, app]);
    mend();
    expect(editor.state.draft.spec.containers).toEqual([mesh, app]);
    expect(view.state.problems).toMatchObject([{ kind: 'outdated', path: containers, line: 9 }]);
    type('app:2', 'app:1');
    expect(view.state).toMatchObject({ problems: [], text: expect.stringMatching(/mesh:1[^]*app:1/) });
  });

  test("conflicts with a server's change that the text has not shown", () => {
    const { editor, push, mend } = broken();
    push(web(2, { containers: [{ ...app, image: 'app:9' }, mesh] }));
    editor.set([...containers, 0, 'tty'], true);
    mend();
    expect(editor.state.conflicts).toMatchObject([{ path: containers }]);
  });
});

test("typing in a file conflicts with a colleague's line that was merged while the text did not parse", () => {
  const file = (version, last) => configMap(version, { file: `one\ntwo\n${last}\n` });
  const { editor, type, push } = open(file(1, 'old'), { policy: withTextMerge(consolePolicy) });
  type('one', 'one!');
  type('kind: ', 'kind: [');
  push(file(2, 'new'));
  type('one!', 'one!!');
  type('kind: [', 'kind: ');
  expect(editor.state.conflicts).toMatchObject([{ mine: 'one!!\ntwo\nold\n', theirs: 'one\ntwo\nnew\n' }]);
});

test('removing an edited item conflicts with an unseen change to another of its fields', () => {
  const { editor, type, push } = open(web(1, { containers: [mesh, app] }), { policy: keyedPolicy });
  type('app:1', 'app:2');
  type('replicas: 1', 'replicas: [1');
  push(web(2, { containers: [mesh, { ...app, tty: true }] }));
  type('  - name: app\n    image: app:2\n', '');
  type('[1', '1');
  expect(editor.state.conflicts).toMatchObject([{ mine: undefined, theirs: { tty: true } }]);
});

test('deleting a map leaves the field that the view hides in it', () => {
  const { editor, view, type } = open(
    widget(1, { db: { host: 'a', key: 'b' }, size: 1 }),
    {},
    { hide: [['spec', 'db', 'key']] },
  );
  type('  db:\n    host: a\n', '');
  expect([editor.state.patch, view.state.problems]).toEqual([{ spec: { db: { host: null } } }, []]);
});

test('a field that the policy withholds inside a retyped map is a problem, not an exception', () => {
  const policy = { isEditable: (path) => path[1] !== 'locked' };
  const { view, type } = open(widget(1, { locked: 1 }), { policy });
  type('spec:\n  locked: 1', 'spec: x');
  type('spec: x', 'spec: { locked: 2 }');
  expect(view.state.problems).toMatchObject([{ message: expect.stringContaining('spec.locked') }]);
});

describe('a pasted object', () => {
  const stored = (version, colour) =>
    configMap(version, { colour }, { annotations: { [lastApplied]: '{}' } });

  test('can be edited on after a save has outdated its version', () => {
    const { editor, view, type, push, answer } = open(stored(1, 'red'));
    view.setText(printYaml(stored(1, 'blue')));
    editor.save();
    answer(200, stored(2, 'blue'));
    push(stored(2, 'blue'));
    type('blue', 'navy');
    expect([editor.state.patch, view.state.problems]).toEqual([{ data: { colour: 'navy' } }, []]);
  });

  test('is reported when its version was outdated already', () => {
    const { view } = open(stored(2, 'red'));
    view.setText(printYaml(stored(1, 'red')));
    expect(view.state.problems).toMatchObject([{ path: ['metadata', 'resourceVersion'] }]);
  });

  test('of the same name in another namespace changes nothing', () => {
    const { editor, view } = open(stored(1, 'red'));
    view.setText(view.state.text.replace('namespace: app', 'namespace: other').replace('red', 'blue'));
    expect(view.state.problems).toMatchObject([{ path: ['metadata', 'namespace'] }]);
    expect(editor.state.changes).toEqual([]);
  });

  test('with hundreds of changes makes each, and reports the first hundred that it may not', () => {
    const many = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`k${n}`, 'v']));
    const { editor, view } = open(stored(1, 'red'), { policy: consolePolicy });
    view.setText(printYaml({ ...configMap(1, many, { annotations: many }), status: many }));
    expect(editor.state.patch).toEqual({ metadata: { annotations: many }, data: { ...many, colour: null } });
    expect(view.state.problems).toHaveLength(100);
  });
});

describe('on a Secret', () => {
  test('a paste of many changes, one of them text for a key that exists, conflicts with nobody', () => {
    const { editor, view } = open(secret(1, { token: 'old' }));
    const labels = Object.fromEntries(Array.from({ length: 8 }, (_, n) => [`k${n}`, 'v']));
    const { metadata, ...rest } = secret(1, { token: 'old' });
    view.setText(printYaml({ ...rest, metadata: { ...metadata, labels }, stringData: { token: 'new' } }));
    expect(editor.state.changes).toHaveLength(9);
    expect(editor.state).toMatchObject({ conflicts: [], canSave: true });
  });

  test('stringData is typed, saved, and comes back as data', () => {
    const { editor, view, push, answer, requests } = open(secret(1, { token: 'old' }));
    typeSlowly(view, 'b2xk\n', 'stringData:\n  token: new\n');
    editor.save();
    expect(requests[0].json.stringData).toEqual({ token: 'new' });
    answer(200, secret(2, { token: 'new' }));
    push(secret(2, { token: 'new' }));
    expect(view.state.text).toMatch(/\ndata:\n {2}token: bmV3\n$/);
  });

  test.each(['data', 'stringData'])('a redacted key typed under %s is reported without its value', (map) => {
    const { editor, view } = withView(projectedRig(projectedSecret(1, { token: 1 })));
    typeSlowly(view, 'u1\n', `${map}:\n  token: hunter2\n`);
    const message = `${map}.token cannot be changed: it is a redacted value.`;
    expect([editor.state.patch, view.state.problems]).toMatchObject([null, [{ message, line: 8 }]]);
  });

  test('a new key beside redacted ones is typed through their rotation, and can be deleted once it is withheld', () => {
    const { editor, view, type, push } = withView(projectedRig(projectedSecret(1, { token: 1 })));
    let version = 1;
    typeSlowly(view, 'Secret\n', 'data:\n  user: YQ==\n', () =>
      push(projectedSecret(++version, { token: version }, { generation: version })),
    );
    expect(editor.state.patch).toEqual({ data: { user: 'YQ==' } });
    push(projectedSecret(99, { token: 1, user: 1 }));
    expect(editor.state.conflicts).toHaveLength(1);
    type('data:\n  user: YQ==\n', '');
    expect([editor.state.changes, view.state.problems]).toEqual([[], []]);
  });
});

test('a late subscriber gets no replacements for a text that it never had', () => {
  const { view, push } = open(web(1));
  push(web(2, {}, 1));
  const states = [];
  view.state$.subscribe((state) => states.push(state));
  expect(states).toMatchObject([{ text: view.state.text, replacements: [] }]);
});
