// A YAML pane, in a CommonJS program.
import assert from 'node:assert/strict';
import { LiveResourceStore, conditionalEditors } from 'krm-rx';
import { fakeCluster } from 'krm-rx/testing';
import { type TextReplacement, yamlView } from 'krm-rx/yaml';

const cluster = fakeCluster({
  objects: [
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { namespace: 'default', name: 'settings' },
      data: { colour: 'red' },
    },
  ],
});
const store = new LiveResourceStore(
  cluster.source({ version: 'v1', resource: 'configmaps', namespace: 'default' }),
);
const editor = conditionalEditors(store).open(store.snapshot.objects[0]);
const pane = {
  hide: [
    ['metadata', 'uid'],
    ['metadata', 'creationTimestamp'],
  ],
  rows: 20,
};
const view = yamlView(editor, pane);
const { text } = view.state;
assert.equal(
  text,
  'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  namespace: default\n  name: settings\ndata:\n  colour: red\n',
);

const typed = text.replace('red', 'blue # mine');
view.setText(typed);
assert.deepEqual(editor.state.changes, [
  { kind: 'update', path: ['data', 'colour'], base: 'red', value: 'blue' },
]);

editor.set(['data', 'colour'], 'pink');
const apply = (before: string, { from, to, insert }: TextReplacement) =>
  before.slice(0, from) + insert + before.slice(to);
assert.equal(view.state.replacements.reduceRight(apply, typed), text.replace('red', 'pink # mine'));

view.setText('data: [');
assert.deepEqual([view.state.problems[0].kind, view.state.text], ['syntax', 'data: [']);
view.close();
store.close();
