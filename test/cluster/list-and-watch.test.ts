import { expect, onTestFinished, test } from 'vitest';
import { LiveResourceStore, nativeSource } from '../../src/index.js';
import { eventually, ownCluster, sharedCluster } from './support/cluster.js';
import { configMapsIn, createConfigMap, installWidgets, openStore } from './support/watching.js';

const cluster = sharedCluster();
const asAdmin = { proxy: cluster.url, fetch: cluster.fetchAs() };

test('a store follows what kubectl does, through kubectl proxy', async () => {
  const namespace = await cluster.namespace();
  const kubectl = (...args) => cluster.kubectl(['-n', namespace, ...args]);
  await kubectl('create', 'configmap', 'a', '--from-literal=colour=red');
  const scope = { version: 'v1', resource: 'configmaps', namespace };
  const store = new LiveResourceStore(nativeSource({ proxy: await cluster.kubectlProxy(), scope }));
  onTestFinished(() => store.close());

  await eventually(() => expect(store.connection.status).toBe('live'));
  expect(store.snapshot.objects).toMatchObject([
    { kind: 'ConfigMap', apiVersion: 'v1', data: { colour: 'red' } },
  ]);

  await kubectl('patch', 'configmap', 'a', '-p', '{"data":{"colour":"blue"}}');
  await eventually(() => expect(store.snapshot.objects).toMatchObject([{ data: { colour: 'blue' } }]));
  await kubectl('delete', 'configmap', 'a');
  await eventually(() => expect(store.snapshot.objects).toEqual([]));
});

test('a paged list is one snapshot, and what is written between its pages arrives by the watch', async () => {
  const namespace = await cluster.namespace();
  for (const name of 'abcde') await createConfigMap(cluster, namespace, name);
  let written;
  const fetch = async (url, init) => {
    if (url.includes('continue=')) {
      await (written ??= Promise.all([
        createConfigMap(cluster, namespace, 'cc'),
        cluster.delete(`/api/v1/namespaces/${namespace}/configmaps/e`),
      ]));
    }
    return asAdmin.fetch(url, init);
  };
  const { holds, requests, changes } = openStore({
    ...asAdmin,
    fetch,
    scope: configMapsIn(namespace),
    pageSize: 2,
  });

  await holds(['a', 'b', 'c', 'd', 'cc']);
  expect(requests.slice(0, 4)).toEqual(['list', 'list', 'list', 'watch']);
  expect(changes.slice(0, 5)).toEqual([...'abcde'].map((name) => `added ${name}`));
  expect(changes.slice(5).sort()).toEqual(['added cc', 'deleted e']);
});

test('a real 410 leads to a new list, and the objects stay throughout', async () => {
  const widgets = await installWidgets(cluster);
  await widgets.create('a');
  const { holds, failures, changes, requests } = openStore({ ...asAdmin, scope: widgets.scope });
  await holds(['a']);
  requests.length = 0;

  await widgets.expireHistory();
  await eventually(() => expect(failures.map(({ httpStatus }) => httpStatus)).toContain(410));
  await widgets.create('b');
  await holds(['a', 'b']);
  expect(requests).toContain('list');
  expect(changes).toEqual(['added a', 'added b']);
});

test('a store outlives a restart of the API server, for an admin and for a user under RBAC', async () => {
  const own = await ownCluster();
  const namespace = await own.namespace();
  await own.grant('alice', namespace, { resource: 'configmaps', verbs: ['list', 'watch'] });
  for (const name of 'ab') await createConfigMap(own, namespace, name);
  const stores = ['admin', 'alice'].map((user) =>
    openStore({ proxy: own.url, fetch: own.fetchAs(user), scope: configMapsIn(namespace), backoff: {} }),
  );
  for (const { holds } of stores) await holds(['a', 'b']);

  await own.restart(async () => {
    for (const { holds, failures } of stores) {
      await eventually(() => expect(failures.length).toBeGreaterThan(1));
      await holds(['a', 'b'], 'retrying');
    }
  });
  await own.delete(`/api/v1/namespaces/${namespace}/configmaps/a`);
  await createConfigMap(own, namespace, 'c');
  for (const { holds, requests, changes } of stores) {
    await holds(['b', 'c']);
    expect(requests).toContain('probe');
    expect(changes.sort()).toEqual(['added a', 'added b', 'added c', 'deleted a']);
  }
});

test('an object that leaves a selector is deleted, and added when it returns', async () => {
  const namespace = await cluster.namespace();
  await createConfigMap(cluster, namespace, 'a', { tier: 'web' });
  await createConfigMap(cluster, namespace, 'b', { tier: 'db' });
  const scope = { ...configMapsIn(namespace), labelSelector: 'tier in (web, api)' };
  const { holds, changes } = openStore({ ...asAdmin, scope });
  await holds(['a']);
  for (const tier of ['db', 'api']) {
    await cluster.patch(`/api/v1/namespaces/${namespace}/configmaps/a`, { metadata: { labels: { tier } } });
  }
  await eventually(() => expect(changes).toEqual(['added a', 'deleted a', 'added a']));
});

test('a name with a comma and an equals sign selects that one object', async () => {
  const namespace = await cluster.namespace();
  const scope = { group: 'rbac.authorization.k8s.io', version: 'v1', resource: 'roles', namespace };
  for (const name of ['team:a', 'team:a,b=c']) {
    await cluster.post(`/apis/${scope.group}/v1/namespaces/${namespace}/roles`, { metadata: { name } });
  }
  await openStore({ ...asAdmin, scope: { ...scope, name: 'team:a,b=c' } }).holds(['team:a,b=c']);
});

test.each([
  ['a bad label selector', { labelSelector: 'tier in web' }, 'BAD_REQUEST', /unable to parse requirement/],
  ['a bad field selector', { fieldSelector: 'data.k=v' }, 'BAD_REQUEST', /data\.k/],
  ['a singular resource', { resource: 'configmap' }, 'NOT_FOUND', /plural/],
  ['a missing CRD', { group: 'missing.example.com' }, 'NOT_FOUND', /CRD is installed/],
])('%s is terminal, and named', async (_name, change, code, message) => {
  const { holds, failures } = openStore({ ...asAdmin, scope: { ...configMapsIn('default'), ...change } });
  await holds([], 'terminal');
  expect(failures).toMatchObject([{ code, message: expect.stringMatching(message) }]);
});

test('uninstalling a CRD deletes its objects and ends the watch', async () => {
  const widgets = await installWidgets(cluster);
  await widgets.create('a');
  const { holds, failures } = openStore({ ...asAdmin, scope: widgets.scope });
  await holds(['a']);
  await widgets.uninstall();
  await holds([], 'terminal');
  expect(failures.at(-1).code).toBe('NOT_FOUND');
});
