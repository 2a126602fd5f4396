import { firstValueFrom } from 'rxjs';
import { expect, onTestFinished, test } from 'vitest';
import { LiveResourceStore, conditionalEditors, nativeSource } from '../../src/index.js';
import { yamlView } from '../../src/yaml/index.js';
import { eventually, sharedCluster } from './support/cluster.js';

const lastApplied = 'kubectl.kubernetes.io/last-applied-configuration';
const colour = ['data', 'colour'];

/** An editor on the one object of a scope. `save` waits for the echo. */
async function edit(scope) {
  const cluster = sharedCluster();
  const store = new LiveResourceStore<any>(
    nativeSource({ proxy: cluster.url, scope, fetch: cluster.fetchAs() }),
  );
  onTestFinished(() => store.close());
  await eventually(() => expect(store.connection.status).toBe('live'));
  const editor = conditionalEditors(store, { fieldManager: 'page' }).open(store.snapshot.objects[0]);
  const save = async () => {
    expect(await firstValueFrom(editor.save())).toMatchObject({ type: 'saved' });
    await eventually(() => expect(editor.state).toMatchObject({ phase: 'idle', changes: [] }));
  };
  return { editor, save };
}

/** Edits a ConfigMap that `kubectl apply` has made with these flags. */
async function applied(...flags) {
  const cluster = sharedCluster();
  const namespace = await cluster.namespace();
  const kubectl = (args, input?) => cluster.kubectl(['-n', namespace, ...args], input);
  const file = 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: settings }\ndata: { colour: red }\n';
  const apply = () => kubectl(['apply', '--validate=false', '-f', '-', ...flags], file);
  await apply();
  return { kubectl, apply, ...(await edit({ version: 'v1', resource: 'configmaps', namespace })) };
}

test('a save leaves the last-applied annotation, so the next apply resets the field, and the editor follows', async () => {
  const { editor, save, apply } = await applied();
  const { annotations } = editor.state.server.metadata;
  expect(annotations[lastApplied]).toContain('red');
  editor.set(colour, 'blue');
  await save();
  expect(editor.state.server.metadata.annotations).toEqual(annotations);
  await apply();
  await eventually(() => expect(editor.state.draft.data).toEqual({ colour: 'red' }));
});

test('a save takes the field as an update, so the next server-side apply conflicts', async () => {
  const { editor, save, apply } = await applied('--server-side');
  editor.set(colour, 'blue');
  await save();
  expect(editor.state.server.metadata.managedFields).toContainEqual(
    expect.objectContaining({
      manager: 'page',
      operation: 'Update',
      fieldsV1: { 'f:data': { 'f:colour': {} } },
    }),
  );
  await expect(apply()).rejects.toThrow('conflict with "page"');
});

test('what kubectl get prints can be pasted, edited and saved, and edited again', async () => {
  const { editor, save, kubectl } = await applied();
  const view = yamlView(editor);
  view.setText(await kubectl(['get', 'configmap', 'settings', '-o', 'yaml', '--show-managed-fields']));
  expect([view.state.problems, editor.state.changes]).toEqual([[], []]);
  for (const value of ['blue', 'green']) {
    view.setText(view.state.text.replace(/^ {2}colour: .*/m, `  colour: ${value}`));
    expect([view.state.problems, editor.state.patch]).toEqual([[], { data: { colour: value } }]);
    await save();
  }
});

test('an object without a namespace is watched and saved', async () => {
  const name = await sharedCluster().namespace();
  const { editor, save } = await edit({ version: 'v1', resource: 'namespaces', name });
  editor.set(['metadata', 'labels', 'tier'], 'gold');
  await save();
  expect((await sharedCluster().get(`/api/v1/namespaces/${name}`)).metadata.labels.tier).toBe('gold');
});
