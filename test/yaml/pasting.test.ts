import { describe, expect, test } from 'vitest';
import { undoHistory } from '../../src/index.js';
import { yamlView } from '../../src/yaml/index.js';
import { printYaml } from '../../src/yaml/print.js';
import { configMap } from '../support/objects.js';
import { app, open, web } from './open-view.js';

describe('a pasted manifest', () => {
  const { apiVersion, kind } = web(1);
  const manifest = (rest = {}) =>
    printYaml({
      apiVersion,
      kind,
      metadata: { name: 'settings' },
      spec: { replicas: 2, containers: [app] },
      ...rest,
    });

  test('leaves the read-only fields that it lacks, and does not get them back', () => {
    const { editor, view, push, type } = open(web(1));
    view.setText(manifest());
    push(web(2, {}, 1));
    expect(view.state).toMatchObject({ text: manifest(), problems: [], unapplied: false });
    expect(editor.state).toMatchObject({ patch: { spec: { replicas: 2 } }, draft: { status: { ready: 1 } } });
    push(web(3, { paused: true }, 2));
    type('replicas: 2', 'replicas: 3');
    expect(view.state.text).toBe(`${manifest().replace('replicas: 2', 'replicas: 3')}  paused: true\n`);
    view.reset();
    expect(view.state.text).toMatch(/uid: u1[^]*ready: 2/);
  });

  test('can be undone in the pane after the fields that it lacks have changed', () => {
    const { editor, view, push } = open(web(1));
    const { text } = view.state;
    view.setText(manifest());
    push(web(2, {}, 1));
    view.setText(text);
    expect(view.state).toMatchObject({ text: text.replace('ready: 0', 'ready: 1'), problems: [] });
    expect(editor.state.changes).toEqual([]);
  });

  test('still may not change a read-only field, or drop an item of a read-only list', () => {
    const { view } = open({ ...web(1), status: { ready: 0, hosts: ['a', 'b'], since: 1 } });
    view.setText(manifest({ status: { ready: 5, hosts: ['a'] } }));
    expect(view.state.problems).toMatchObject([{ path: ['status', 'ready'] }, { path: ['status', 'hosts'] }]);
  });

  test('is one change of the editor, and one step to undo', () => {
    const { editor, view } = open(web(1));
    const history = undoHistory(editor);
    const counts = [];
    editor.state$.subscribe(({ changes }) => counts.push(changes.length));
    view.setText(manifest({ metadata: { name: 'settings', labels: { a: 'b', c: 'd' } } }));
    history.undo();
    expect([counts, history.state.canUndo]).toEqual([[0, 3, 0], false]);
  });
});

test("an emptied value in a ConfigMap's data keeps its key", () => {
  const { editor, type } = open(configMap(1, { a: 'b' }));
  type('a: b', 'a:');
  expect(editor.state.patch).toEqual({ data: { a: '' } });
});

describe('text that has not reached the draft', () => {
  test.each([
    ['beside edits', 'replicas: 2', 'replicas: [2'],
    ['without edits', 'replicas: 1', 'replicas: [2'],
    ['in a read-only field', 'replicas: 2', 'replicas: 2\nother: 1'],
  ])('counts as unapplied, and goes with a discard: %s', (_, first, second) => {
    const { editor, view, type } = open(web(1));
    const { text } = view.state;
    type('replicas: 1', first);
    expect(view.state.unapplied).toBe(false);
    type(`${first}\n  containers:\n  - name: app\n    image: app:1`, second);
    expect(view.state.unapplied).toBe(true);
    editor.discard();
    expect(view.state).toMatchObject({ text, problems: [], unapplied: false, behind: false });
  });

  test('outlasts the revert of one field', () => {
    const { editor, view, type } = open(web(1));
    type('app:1', '[app');
    editor.revert(['spec', 'replicas']);
    expect(view.state.text).toContain('[app');
  });
});

test('a misspelt or wrong option is refused', () => {
  const { editor } = open(web(1));
  expect(() => yamlView(editor, { decodeSecret: true } as never)).toThrow('Did you mean "decodeSecrets"?');
  expect(() => yamlView(editor, { caret: 3 } as never)).toThrow('caret must be a function');
});
