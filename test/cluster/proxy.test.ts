import https from 'node:https';
import { firstValueFrom } from 'rxjs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import WebSocket from 'ws';
import { kubeconfigUpstream } from '../../src/host/index.js';
import {
  LiveResourceStore,
  conditionalEditors,
  metadataSource,
  nativeSource,
  webSocketTransport,
} from '../../src/index.js';
import { served } from '../cli/support/served.js';
import { serveProxy } from '../host/support/loopback.js';
import { LAST_APPLIED } from '../host/support/patches.js';
import { eventually, sharedCluster } from './support/cluster.js';

/** A ConfigMap in a namespace of its own, behind a proxy that holds the admin's kubeconfig. */
async function setUp(options = {}) {
  const cluster = sharedCluster();
  const namespace = await cluster.namespace();
  const collection = `/api/v1/namespaces/${namespace}/configmaps`;
  const manifest = { metadata: { name: 'settings' }, data: { colour: 'red', size: 'small' } };
  const created = await cluster.post(collection, manifest);
  const host = await serveProxy({
    upstream: await kubeconfigUpstream({ file: cluster.kubeconfigs.admin }),
    actAs: 'host',
    authenticate: ({ headers: { 'x-user': user = 'somebody', 'x-groups': groups = '[]' } }) => ({
      user,
      groups: JSON.parse(groups),
      token: cluster.tokens[user],
    }),
    authorize: () => true,
    ...options,
  });
  const scope = { version: 'v1', resource: 'configmaps', namespace };
  const { uid, resourceVersion } = created.metadata;
  const path = `${collection}/settings`;
  return {
    cluster,
    host,
    scope,
    namespace,
    collection,
    path,
    manifest,
    created,
    guard: { uid, resourceVersion },
  };
}

async function liveStore(source) {
  const store = new LiveResourceStore<any>(source);
  onTestFinished(() => store.close());
  await eventually(() => expect(store.snapshot).toMatchObject({ synced: true, objects: { length: 1 } }));
  return store;
}

/** An editor whose next write waits for `beforeWrite`, after it has been captured. */
async function editorOn({ host, scope }, options = {}, beforeWrite = async () => {}) {
  const send = async (url, init) => {
    if (init.method === 'PATCH') await beforeWrite();
    return fetch(url, init);
  };
  const store = await liveStore(nativeSource({ proxy: `${host.url}/k8s`, scope, fetch: send }));
  const editor = conditionalEditors<any>(store, options).open(store.snapshot.objects[0]);
  return { editor, save: () => firstValueFrom(editor.save()) };
}

const ALL = { allowCreate: true, allowDelete: true, allowJsonPatch: true };

describe.each(['version', 'fields'])('an editor under the %s precondition', (precondition) => {
  test('saves, and gets its echo', async () => {
    const rig = await setUp(ALL);
    const { editor, save } = await editorOn(rig, { precondition });
    editor.set(['data', 'colour'], 'a<b & é');
    editor.remove(['data', 'size']);
    editor.set(['metadata', 'annotations', 'example.com/note'], 'first');
    expect((await save()).type).toBe('saved');
    await eventually(() => expect(editor.state).toMatchObject({ phase: 'idle', changes: [] }));
    const stored = await rig.cluster.get(rig.path);
    expect([stored.data, stored.metadata.annotations]).toEqual([
      { colour: 'a<b & é' },
      { 'example.com/note': 'first' },
    ]);
    expect(editor.state.server).toEqual(stored);
  });

  test('does not overwrite a write that lands between capture and PATCH', async () => {
    const rig = await setUp(ALL);
    const compete = () => rig.cluster.patch(rig.path, { data: { colour: 'theirs' } });
    const { editor, save } = await editorOn(rig, { precondition }, compete);
    editor.set(['data', 'colour'], 'mine');
    expect((await save()).type).toBe('draft-conflict');
    expect(editor.state.conflicts).toMatchObject([{ mine: 'mine', theirs: 'theirs' }]);
    expect((await rig.cluster.get(rig.path)).data.colour).toBe('theirs');
  });

  test('keeps its draft off an object that was replaced under the same name', async () => {
    const rig = await setUp(ALL);
    const replace = () =>
      rig.cluster.delete(rig.path).then(() => rig.cluster.post(rig.collection, rig.manifest));
    const { editor, save } = await editorOn(rig, { precondition }, replace);
    editor.set(['data', 'colour'], 'mine');
    expect((await save()).type).toBe('unavailable');
    expect(editor.state.draft.data.colour).toBe('mine');
    expect((await rig.cluster.get(rig.path)).data).toEqual(rig.manifest.data);
  });

  test("writes a Secret's stringData", async () => {
    const rig = await setUp({ ...ALL, resources: [{ resource: 'secrets' }] });
    const secrets = `/api/v1/namespaces/${rig.namespace}/secrets`;
    await rig.cluster.post(secrets, { metadata: { name: 'db' }, stringData: { a: 'old' } });
    const { editor, save } = await editorOn(
      { ...rig, scope: { ...rig.scope, resource: 'secrets' } },
      { precondition },
    );
    editor.set(['stringData', 'a'], 'one');
    editor.set(['stringData', 'b'], 'two');
    expect((await save()).type).toBe('saved');
    expect((await rig.cluster.get(`${secrets}/db`)).data).toEqual({ a: btoa('one'), b: btoa('two') });
  });
});

test('patches that the API server would take unconditionally, or into its machinery, are refused', async () => {
  const { cluster, host, path, guard, created } = await setUp();
  const stale = JSON.stringify({ ...guard, resourceVersion: '1' });
  const bodies = [
    { data: { a: '1' } },
    { metadata: { uid: guard.uid, resourceVersion: '00' }, data: { a: '2' } },
    `{"metadata":${stale},"metadata":{},"data":{"a":"3"}}`,
    { metadata: { uid: guard.uid, resourceVersion: '' }, data: { a: '4' } },
  ];
  const machinery = [
    { managedFields: [{}] },
    { annotations: null },
    { annotations: { [LAST_APPLIED]: '{}' } },
  ];
  for (const body of [...bodies, ...machinery.map((metadata) => ({ metadata: { ...guard, ...metadata } }))]) {
    expect((await host.patch(`/k8s${path}`, body)).status).toBe(400);
  }
  expect(await cluster.get(path)).toEqual(created);
  for (const body of bodies)
    await expect(cluster.patch(path, body)).resolves.toHaveProperty('kind', 'ConfigMap');
});

test('annotations that were tested for absence are not replaced once they exist', async () => {
  const { cluster, host, path, guard } = await setUp(ALL);
  await cluster.patch(path, { metadata: { annotations: { [LAST_APPLIED]: '{}' } } });
  const answer = await host.jsonPatch(`/k8s${path}`, [
    { op: 'test', path: '/metadata/uid', value: guard.uid },
    { op: 'test', path: '/metadata/annotations', value: null },
    { op: 'add', path: '/metadata/annotations', value: { note: 'mine' } },
  ]);
  expect(answer.status).toBe(422);
  expect((await cluster.get(path)).metadata.annotations).toEqual({ [LAST_APPLIED]: '{}' });
});

test.each(['token', 'impersonate'])('two users get what RBAC gives each, by %s', async (actAs) => {
  const { cluster, host, namespace, path, guard } = await setUp({ actAs });
  await cluster.grant('alice', namespace, { resource: 'configmaps', verbs: ['get', 'patch'] });
  await cluster.grant('bob', namespace, { resource: 'configmaps', verbs: ['get'] });
  const patch = { metadata: guard, data: { colour: 'blue' } };
  expect((await host.get(`/k8s${path}`, { 'x-user': 'service' })).status).toBe(403);
  expect((await host.get(`/k8s${path}`, { 'x-user': 'bob' })).status).toBe(200);
  expect((await host.patch(`/k8s${path}`, patch, { 'x-user': 'bob' })).json.message).toMatch(
    /"bob" cannot patch/,
  );
  expect((await host.patch(`/k8s${path}`, patch, { 'x-user': 'alice' })).status).toBe(200);
});

test('the API server sees each impersonated group, and names beyond ASCII', async () => {
  const identity = { user: 'zoë@例.jp', groups: ['a, b', 'équipe'] };
  const { host } = await setUp({ ...ALL, actAs: 'impersonate', authenticate: () => identity });
  const review = await host.post('/k8s/apis/authentication.k8s.io/v1/selfsubjectreviews', {});
  expect(review.json.status.userInfo).toEqual({
    username: identity.user,
    groups: [...identity.groups, 'system:authenticated'],
  });
});

test('an upstream watch ends when its browser leaves', async () => {
  const { host, collection } = await setUp();
  const request = vi.spyOn(https, 'request');
  onTestFinished(() => request.mockRestore());
  const browser = await host.watch(`/k8s${collection}?watch=1&resourceVersion=0`);
  const { socket } = request.mock.results[0].value;
  expect([browser.statusCode, socket.destroyed]).toEqual([200, false]);
  browser.destroy();
  await eventually(() => expect(socket.destroyed).toBe(true));
});

test('a watch runs over a WebSocket, and another for metadata alone', async () => {
  const { cluster, host, scope, path } = await setUp();
  const proxy = `${host.url}/k8s`;
  const full = await liveStore(nativeSource({ proxy, scope, transport: webSocketTransport({ WebSocket }) }));
  const light = await liveStore(metadataSource({ proxy, scope }));
  const large = 'é'.repeat(200_000);
  await cluster.patch(path, { metadata: { labels: { seen: 'yes' } }, data: { large } });
  await eventually(() => expect(full.snapshot.objects[0].data.large).toBe(large));
  await eventually(() => expect(light.snapshot.objects[0].metadata.labels).toEqual({ seen: 'yes' }));
  expect(light.snapshot.objects[0].data).toBeUndefined();
});

test('a dry run changes nothing, and warnings and the field manager get through', async () => {
  const { cluster, host, path, guard, created } = await setUp();
  const patch = { metadata: guard, data: { colour: 'blue' }, one: 1, two: 2 };
  const { json, headers } = await host.patch(`/k8s${path}?dryRun=All&fieldManager=console`, patch);
  expect(json.data.colour).toBe('blue');
  expect(json.metadata.managedFields.map(({ manager }) => manager)).toContain('console');
  expect(headers.warning).toBe('299 - "unknown field \\"one\\"", 299 - "unknown field \\"two\\""');
  expect(await cluster.get(path)).toEqual(created);
});

test('a delete takes effect only for its UID, and not in a dry run', async () => {
  const { host, collection } = await setUp(ALL);
  const { json } = await host.post(`/k8s${collection}`, { metadata: { name: 'new' } });
  const [path, preconditions] = [`/k8s${collection}/new`, { uid: json.metadata.uid }];
  expect((await host.delete(path, { preconditions: { uid: 'another' } })).status).toBe(409);
  expect((await host.delete(path, { preconditions, dryRun: ['All'] })).status).toBe(200);
  expect((await host.get(path)).status).toBe(200);
  expect((await host.delete(path, { preconditions })).status).toBe(200);
  expect((await host.get(path)).status).toBe(404);
});

test('krm-rx serve gives discovery, OpenAPI and resources as the identity of its kubeconfig', async () => {
  const { cluster, path } = await setUp();
  const server = await served('--kubeconfig', cluster.kubeconfigs.bob);
  const { paths } = JSON.parse((await server.get('/k8s/openapi/v3')).text);
  const schema = await server.get(`/k8s${paths['apis/apps/v1'].serverRelativeURL}`);
  expect(JSON.parse(schema.text).components.schemas).toHaveProperty(['io.k8s.api.apps.v1.Deployment']);
  expect((await server.get('/k8s/apis/apps/v1')).json.kind).toBe('APIResourceList');
  expect((await server.get(`/k8s${path}`)).json.message).toMatch(/"bob" cannot get/);
});
