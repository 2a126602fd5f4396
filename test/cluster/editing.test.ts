import { inspect } from 'node:util';
import { firstValueFrom } from 'rxjs';
import { expect, onTestFinished, test } from 'vitest';
import { LiveResourceStore, conditionalEditors, nativeSource } from '../../src/index.js';
import { eventually, ownCluster, sharedCluster } from './support/cluster.js';

const colour = ['data', 'colour'];
const cpu = ['spec', 'template', 'spec', 'containers', 0, 'resources', 'limits', 'cpu'];
const settings = { metadata: { name: 'settings' }, data: { colour: 'red' } };
const labels = { app: 'web' };
const containers = [{ name: 'app', image: 'app:1', resources: { limits: { cpu: '250m' } } }];
const deployment = {
  metadata: { name: 'web' },
  spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
};

/** Creates an object and opens it. `page.beforePatch` runs between the capture of a save and its request. */
async function open(manifest, { cluster = sharedCluster() as any, user = 'admin', ...where } = {}) {
  const namespace = await cluster.namespace();
  const scope = { version: 'v1', resource: 'configmaps', namespace, ...where } as any;
  const collection = `${scope.group ? `/apis/${scope.group}` : '/api'}/v1/namespaces/${namespace}/${scope.resource}`;
  const created = await cluster.post(collection, manifest);
  if (user !== 'admin') await cluster.grant(user, namespace, { ...scope, verbs: ['get', 'list', 'watch'] });

  const requests = [];
  const fetch = async (url, init) => {
    requests.push(`${init.method} ${url}`);
    if (init.method === 'PATCH') await page.beforePatch();
    return cluster.fetchAs(user)(url, init);
  };
  const backoff = { maxMs: 2000 };
  const store = new LiveResourceStore<any>(nativeSource({ proxy: cluster.url, scope, fetch, backoff }));
  onTestFinished(() => store.close());
  const live = () => eventually(() => expect(store.connection.status).toBe('live'));
  await live();
  const editor = conditionalEditors(store, { autoConfirm: false }).open(created);
  const page = {
    cluster,
    collection,
    path: `${collection}/${manifest.metadata.name}`,
    store,
    editor,
    requests,
    live,
    beforePatch: async () => {},
    save: (): Promise<any> => firstValueFrom(editor.save()),
    settled: () => eventually(() => expect(editor.state.phase).toBe('idle')),
  };
  return page;
}

test('a save is stored, and its echo settles it without a read', async () => {
  const { cluster, editor, path, save, settled, requests } = await open(settings);
  editor.set(colour, 'blue\r\n<ü>');
  expect(await save()).toEqual({ type: 'saved', warnings: [] });
  await settled();
  expect(editor.state).toMatchObject({ changes: [], server: await cluster.get(path) });
  expect(editor.state.server.data.colour).toBe('blue\r\n<ü>');
  expect(requests.filter((request) => request.includes(path))).toHaveLength(1);
});

test('a write to another field between capture and PATCH is kept, and the next Save lands beside it', async () => {
  const page = await open(settings);
  page.editor.set(colour, 'blue');
  page.beforePatch = () => page.cluster.patch(page.path, { data: { size: 'm' } });
  expect(await page.save()).toEqual({ type: 'version-stale' });
  expect(await page.save()).toMatchObject({ type: 'saved' });
  expect((await page.cluster.get(page.path)).data).toEqual({ colour: 'blue', size: 'm' });
});

test('a write to the same field between capture and PATCH is a conflict, and is not overwritten', async () => {
  const page = await open(settings);
  page.editor.set(colour, 'blue');
  page.beforePatch = () => page.cluster.patch(page.path, { data: { colour: 'green' } });
  expect(await page.save()).toEqual({ type: 'draft-conflict' });
  expect(page.editor.state.conflicts).toEqual([{ path: colour, base: 'red', mine: 'blue', theirs: 'green' }]);
  expect((await page.cluster.get(page.path)).data).toEqual({ colour: 'green' });
});

test('an object replaced under the same name is not written to', async () => {
  const page = await open(settings);
  page.editor.set(colour, 'blue');
  page.beforePatch = async () => {
    await page.cluster.delete(page.path);
    await page.cluster.post(page.collection, settings);
  };
  expect(await page.save()).toEqual({ type: 'unavailable' });
  const replacement = await page.cluster.get(page.path);
  expect(replacement.data).toEqual({ colour: 'red' });
  await eventually(() => expect(page.editor.state.removed).toEqual({ replacedBy: replacement.metadata.uid }));
  expect(page.editor.state.draft.data).toEqual({ colour: 'blue' });
});

test('a normalised value takes the form of the server, and a write with no echo stays dirty', async () => {
  const { editor, save, settled } = await open(deployment, { group: 'apps', resource: 'deployments' } as any);
  editor.set(cpu, '0.5');
  await save();
  await settled();
  expect(editor.state).toMatchObject({ changes: [], conflicts: [] });
  expect(editor.state.draft.spec.template.spec.containers[0].resources.limits.cpu).toBe('500m');

  editor.set(['spec', 'nope'], 1);
  expect(await save()).toEqual({ type: 'saved', warnings: ['unknown field "spec.nope"'] });
  expect(editor.state).toMatchObject({
    phase: 'idle',
    notKept: [['spec', 'nope']],
    draft: { spec: { nope: 1 } },
  });
});

test('a 403 names the user and the verb, and keeps the draft', async () => {
  const { editor, save } = await open(settings, { user: 'bob' });
  editor.set(colour, 'blue');
  const { type, error } = await save();
  expect([type, error.code]).toEqual(['refused', 'FORBIDDEN']);
  expect(error.message).toContain('User "bob" cannot patch resource "configmaps"');
  expect(editor.state).toMatchObject({ canSave: true, draft: { data: { colour: 'blue' } } });
});

test('a 422 puts each cause on its field, and keeps the draft', async () => {
  const { editor, save } = await open(deployment, { group: 'apps', resource: 'deployments' } as any);
  const image = [...cpu.slice(0, 5), 'image'];
  editor.set(['spec', 'replicas'], -1);
  editor.remove(image);
  expect(await save()).toMatchObject({ type: 'refused', error: { code: 'INVALID' } });
  expect(editor.state.causes).toMatchObject([
    { path: ['spec', 'replicas'], message: 'Invalid value: must be greater than or equal to 0' },
    { path: image, message: 'Required value' },
  ]);
  expect(editor.state.draft.spec.replicas).toBe(-1);
});

test('stringData lands in data, and a refusal that embeds the Secret shows none of it', async () => {
  const manifest = { metadata: { name: 'login' }, stringData: { other: 'hunter2' } };
  const { editor, save, settled } = await open(manifest, { resource: 'secrets' } as any);
  editor.set(['stringData', 'token'], 'süß');
  await save();
  await settled();
  expect(editor.state.changes).toEqual([]);
  expect(editor.state.draft.data.token).toBe(Buffer.from('süß').toString('base64'));

  editor.set(['data', 'token'], 'not base64!');
  const { error } = await save();
  expect(error.status.message).toContain(btoa('hunter2'));
  expect(inspect(error, { depth: null })).not.toContain(btoa('hunter2'));
});

test('a draft survives a restart of the API server and the 410 that follows it', async () => {
  const cluster = await ownCluster();
  const page = await open(settings, { cluster });
  const codes = [];
  page.store.connection$.subscribe((state) => state.status === 'retrying' && codes.push(state.error.code));
  page.editor.set(colour, 'blue');
  // After a later write to anything else, a restarted server cannot resume from the checkpoint.
  await cluster.namespace();
  await cluster.restart(async () => {
    await eventually(() => expect(page.editor.state.canSave).toBe(false));
    expect(await page.save()).toEqual({ type: 'recovering' });
  });
  await cluster.patch(page.path, { data: { size: 'm' } });

  await eventually(() => expect(page.editor.state.draft.data).toEqual({ colour: 'blue', size: 'm' }));
  await page.live();
  expect(codes).toContain('EXPIRED');
  expect(await page.save()).toMatchObject({ type: 'saved' });
});
