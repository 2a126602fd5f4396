import { describe, expect, test } from 'vitest';
import { yamlView } from '../../src/yaml/index.js';
import { configMap, keyedPolicy } from '../support/objects.js';
import { app, lastApplied, mesh, open, web } from './open-view.js';

const machinery = { managedFields: [{ manager: 'kubectl' }], annotations: { [lastApplied]: '{}' } };

test('the draft is printed without its machinery', () => {
  const { view } = open(configMap(1, { on: 'on', big: '123e4', file: 'a\nb\n' }, machinery));
  expect(view.state.text).toBe(`apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: app
  uid: u1
data:
  "on": "on"
  big: "123e4"
  file: |
    a
    b
`);
});

test('a form and the text edit one draft, and the text keeps its comments and layout', () => {
  const { editor, view, type, push } = open(web(1), { policy: keyedPolicy });
  type('image: app:1', "image:   'app:2' # why\n    half-typed:");
  editor.set(['spec', 'replicas'], 3);
  push(web(2, { containers: [mesh, app], paused: true }, 1));
  expect(editor.state.patch).toEqual({
    spec: { replicas: 3, containers: [mesh, { ...app, image: 'app:2' }] },
  });
  expect(view.state.text).toContain(`spec:
  replicas: 3
  containers:
  - name: mesh
    image: mesh:1
  - name: app
    image:   'app:2' # why
    half-typed:
  paused: true
status:
  ready: 1
`);
  expect(view.state.replacements).toHaveLength(3);
});

describe('while the text does not parse', () => {
  test('it stays, a status change waits, and both are merged once it does', () => {
    const { editor, view, type, push } = open(web(1));
    type('replicas: 1', 'replicas: [2');
    const { text } = view.state;
    push(web(2, { paused: true }, 1));
    expect(view.state).toMatchObject({
      text,
      behind: true,
      replacements: [],
      problems: [{ kind: 'syntax', line: 9 }],
    });
    expect(editor.state.changes).toEqual([]);

    type('[2', '2');
    expect(view.state).toMatchObject({
      behind: false,
      problems: [],
      text: expect.stringContaining('ready: 1'),
    });
    expect(editor.state).toMatchObject({ conflicts: [], patch: { spec: { replicas: 2 } } });
    expect(editor.state.draft.spec.paused).toBe(true);
  });

  test('a change to a field that the server has changed unseen is a conflict', () => {
    const { editor, type, push } = open(web(1));
    type('replicas: 1', 'replicas: [2');
    push(web(2, { replicas: 5 }));
    type('[2', '2');
    expect(editor.state.conflicts).toEqual([{ path: ['spec', 'replicas'], base: 1, mine: 2, theirs: 5 }]);
  });

  test('a change inside an item that has vanished is a conflict with the whole item', () => {
    const { editor, type, push } = open(web(1, { containers: [{ ...app, tty: true }] }), {
      policy: keyedPolicy,
    });
    type('app:1', '"app:2');
    push(web(2, { containers: [mesh] }));
    type('"app:2', 'app:2');
    expect(editor.state.conflicts).toMatchObject([
      { mine: { ...app, image: 'app:2', tty: true }, theirs: undefined },
    ]);
  });

  test("a form's edit to the same list without keys is kept", () => {
    const { editor, type } = open(web(1));
    type('app:1', '"app:2');
    editor.set(['spec', 'containers', 0, 'tty'], true);
    type('"app:2', 'app:2');
    expect(editor.state.draft.spec.containers).toEqual([{ ...app, image: 'app:2', tty: true }]);
  });

  test("the person's own save is no conflict", () => {
    const { editor, type, push, answer } = open(web(1));
    type('replicas: 1', 'replicas: 2');
    type('replicas: 2', 'replicas: [3');
    editor.save();
    answer(200, web(2));
    push(web(2, { replicas: 2 }));
    type('[3', '3');
    expect(editor.state).toMatchObject({ conflicts: [], changes: [{ base: 2, value: 3 }] });
  });

  test('reset gives the text up, and keeps the edits that had reached the draft', () => {
    const { view, type } = open(web(1));
    type('replicas: 1', 'replicas: 2');
    const { text } = view.state;
    view.setText('');
    view.reset();
    expect(view.state).toMatchObject({ text, problems: [] });
  });
});

describe('read-only fields', () => {
  test('a change is reported at its line until it is undone, and the rest is applied', () => {
    const { editor, view, type } = open(web(1));
    type('ready: 0', 'ready: 9');
    type('replicas: 1', 'replicas: 2');
    const message = 'status.ready cannot be changed: the edit policy does not allow it.';
    expect(view.state.problems).toEqual([
      { kind: 'read-only', message, path: ['status', 'ready'], line: 13, column: 3 },
    ]);
    expect(editor.state.patch).toEqual({ spec: { replicas: 2 } });
    type('ready: 9', 'ready: 0');
    expect(view.state.problems).toEqual([]);
  });

  test('a hidden field is reported only when it is typed with another value', () => {
    const { view, type } = open(web(1), {}, { hide: [['status']] });
    expect(view.state.text).not.toContain('status');
    type('  uid: u1\n', '  uid: u1\n  resourceVersion: "1"\n');
    expect(view.state.problems).toEqual([]);
    type('  uid: u1\n', '  uid: u1\n  managedFields: [{}]\n');
    expect(view.state.problems).toMatchObject([{ path: ['metadata', 'managedFields'], line: 7 }]);
  });

  test('removing the last visible annotation leaves the last-applied one', () => {
    const { editor, view, type } = open(
      configMap(1, {}, { annotations: { [lastApplied]: '{}', note: 'x' } }),
    );
    type('  annotations:\n    note: x\n', '');
    expect(view.state.problems).toEqual([]);
    expect(editor.state.patch).toEqual({ metadata: { annotations: { note: null } } });
  });

  test('the text of another object changes nothing', () => {
    const { editor, view } = open(web(1));
    view.setText(view.state.text.replace('settings', 'other').replace('replicas: 1', 'replicas: 2'));
    expect(view.state.problems).toMatchObject([{ path: ['metadata', 'name'], line: 4 }]);
    expect(editor.state.changes).toEqual([]);
  });
});

const indent = (text) => text.replace(/^(?=.)/gm, '    ');

test.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['CR', (text) => text.replaceAll('\n', '\r')],
  ['a BOM', (text) => `\ufeff${text}`],
  ['a leading ---', (text) => `---\n${text}`],
  ['markers at both ends', (text) => `# Source: chart\n---\n${text}---\n`],
  ['comments', (text) => `# top\n${text.replace('\ndata:', '\n# note\ndata: # here')}`],
  ['a common indent', indent],
  ['all at once', (text) => `\ufeff# top\n\n${indent(`---\n${text}`)}`.replaceAll('\n', '\r\n')],
  ['JSON', () => JSON.stringify({ ...configMap(1, { file: 'a\n  c\n', size: 'm' }) }, null, '\t')],
])('text pasted with %s gives the same edits, and still follows the server', (how, paste) => {
  const { editor, view, push } = open(configMap(1, { file: 'a\n  b\n', size: 'm' }));
  const pasted = paste(view.state.text.replace('  b', '  c'));
  view.setText(pasted);
  expect(view.state).toMatchObject({ text: pasted, problems: [] });
  expect(editor.state.patch).toEqual({ data: { file: 'a\n  c\n' } });
  push(configMap(2, { file: 'a\n  b\n', size: 'xl' }));
  expect(view.state.text).toMatch(/size"?: "?xl/);
  if (how !== 'JSON')
    expect(view.state.replacements).toMatchObject([{ from: pasted.indexOf('size: m') + 6, insert: 'xl' }]);
});

test('typing during a save is kept', () => {
  const { editor, view, type, push, answer } = open(web(1), { lateTyping: 'keep' });
  type('replicas: 1', 'replicas: 2');
  editor.save();
  type('replicas: 2', 'replicas: 1');
  answer(200, web(2));
  push(web(2, { replicas: 2 }));
  expect(view.state.text).toContain('replicas: 1');
  expect(editor.state.patch).toEqual({ spec: { replicas: 1 } });
});

test('a view completes when it or its store closes', () => {
  const { editor, view, store } = open(web(1));
  const ended = [];
  view.state$.subscribe({ complete: () => ended.push('view') });
  yamlView(editor).state$.subscribe({ complete: () => ended.push('store') });
  view.close();
  editor.set(['spec', 'replicas'], 2);
  store.close();
  expect(ended).toEqual(['view', 'store']);
  expect(view.state.text).toContain('replicas: 1');
});
