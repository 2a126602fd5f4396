import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../../src/cli/serve.js';
import { gatewayAt } from '../gateway/support/host.js';
import { eventually, sharedCluster } from './support/cluster.js';
import { converge, gatewayOn, live, scopeFor } from './support/gateway.js';

const cluster = sharedCluster();

/** How many watches of a resource the API server itself counts as open. */
async function openWatches(resource) {
  const metrics = await (await cluster.fetchAs()('/metrics')).text();
  const gauge = new RegExp(
    `^apiserver_longrunning_requests\\{.*resource="${resource}",scope="namespace".*"WATCH".*\\} (\\d+)`,
    'm',
  );
  return Number(gauge.exec(metrics)?.[1] ?? 0);
}

test('200 subscribers to one scope use one upstream watch, which ends with the last of them', async () => {
  const { scope, path } = await scopeFor(cluster, 'serviceaccounts');
  await cluster.post(path, { metadata: { name: 'a' } });
  const gateway = await gatewayOn(cluster, { sharedWatches: true, maxStreamsPerIdentity: 200 });
  const stores = Array.from({ length: 200 }, () => gateway.store(scope));
  await converge(cluster, path, stores);
  await cluster.post(path, { metadata: { name: 'b' } });
  await cluster.delete(`${path}/a`);
  await converge(cluster, path, stores);

  expect(gateway.count('upstream-opened')).toBe(1);
  await eventually(async () => expect(await openWatches('serviceaccounts')).toBe(1));
  for (const store of stores) store.close();
  await eventually(async () => expect(await openWatches('serviceaccounts')).toBe(0));
  expect(gateway.count('stream-closed')).toBe(gateway.count('stream-opened'));
});

test.each([false, true])('a user without RBAC gets nothing (shared: %s)', async (sharedWatches) => {
  const { scope, path } = await scopeFor(cluster, 'configmaps');
  await cluster.post(path, { metadata: { name: 'a' } });
  const gateway = await gatewayOn(cluster, { sharedWatches });
  await live(gateway.store(scope));
  const stream = await gateway.stream(scope, 'bob');
  expect(await stream.ends()).toMatchObject([{ seq: 1, type: 'error', code: 'FORBIDDEN', terminal: true }]);
  expect((await gateway.read({ ...scope, name: 'a' }, 'bob')).status).toBe(403);
});

test("krm-rx serve needs no rights beyond the kubeconfig's own", async () => {
  const { scope } = await scopeFor(cluster, 'secrets');
  const choice = { type: 'kubeconfig', file: cluster.kubeconfigs.alice, context: undefined } as const;
  const server = await serve(
    { cluster: choice, port: 0, www: undefined, nativeSecrets: false },
    () => undefined,
  );
  onTestFinished(() => server.close());
  const gateway = gatewayAt(new URL('/resource-stream/v1', server.url).href);
  await live(gateway.store(scope));
  const elsewhere = await gateway.stream({ ...scope, namespace: 'kube-system' });
  expect(await elsewhere.ends()).toMatchObject([{ code: 'FORBIDDEN', terminal: true }]);
});

test("a review counts the person's groups, and a right to one name", async () => {
  const { scope } = await scopeFor(cluster, 'configmaps');
  const kubectl = (args) => cluster.kubectl(['-n', scope.namespace, 'create', ...args.split(' ')]);
  await kubectl('role one --verb=list,watch --resource=configmaps --resource-name=a');
  await kubectl('rolebinding one --role=one --group=viewers');
  const authenticate = () => ({ user: 'bob', groups: ['others', 'viewers'] });
  const gateway = await gatewayOn(cluster, { sharedWatches: true, authenticate });
  const firstEvent = async (name) => {
    const stream = await gateway.stream({ ...scope, name });
    await eventually(() => expect(stream.events()).not.toEqual([]));
    return stream.summary()[0];
  };
  await eventually(async () => expect(await firstEvent('a')).toBe('reset'));
  expect([await firstEvent('b'), await firstEvent('')]).toEqual(['error FORBIDDEN', 'error FORBIDDEN']);
});

test('one whose access is revoked is cut off at the next check, and the others go on', async () => {
  const { scope, path, allow } = await scopeFor(cluster, 'configmaps');
  const binding = await allow('bob');
  const gateway = await gatewayOn(cluster, { sharedWatches: true, recheckMs: 200 });
  const [alice, bob] = [await live(gateway.store(scope)), await live(gateway.store(scope, 'bob'))];

  await cluster.delete(binding);
  await eventually(() =>
    expect(bob.connection).toMatchObject({ status: 'terminal', error: { code: 'FORBIDDEN' } }),
  );
  await cluster.post(path, { metadata: { name: 'later' } });
  await converge(cluster, path, [alice]);
  expect([bob.snapshot.objects, gateway.count('upstream-opened')]).toEqual([[], 1]);
});

test('a subscriber that stops reading costs bounded memory, delays nobody, and can still be cut off', async () => {
  const { scope, path, allow } = await scopeFor(cluster, 'configmaps');
  const binding = await allow('bob');
  await cluster.post(path, { metadata: { name: 'a' } });
  const gateway = await gatewayOn(cluster, { sharedWatches: true, recheckMs: 500 });
  const slow = await (await gateway.stream(scope)).reaches('synced');
  const revoked = await (await gateway.stream(scope, 'bob')).reaches('synced');
  const healthy = await live(gateway.store(scope));
  for (const { response } of [slow, revoked]) response.pause();

  // The operating system takes some megabytes before the gateway notices, and then 50 more writes follow.
  const padding = 'x'.repeat(200_000);
  const coalesced = (user) =>
    gateway.events.filter((event) => event.type === 'coalesced' && event.user === user);
  let [writes, latest] = [0, ''];
  while (coalesced('alice').length < 50 || coalesced('bob').length === 0) {
    latest = (await cluster.patch(`${path}/a`, { data: { text: `${++writes} ${padding}` } })).metadata
      .resourceVersion;
    await eventually(() => expect(healthy.snapshot.objects[0].metadata.resourceVersion).toBe(latest));
    expect(gateway.responses[0].writableLength).toBeLessThan(2 ** 20);
  }

  await cluster.delete(binding);
  await eventually(() => expect(gateway.responses[1].destroyed).toBe(true));
  expect(gateway.events).toContainEqual(
    expect.objectContaining({ type: 'stream-closed', user: 'bob', code: 'FORBIDDEN' }),
  );

  slow.response.resume();
  const events = (await slow.reaches(`modified a@${latest}`)).events();
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
  expect(events.length - 3).toBe(writes - coalesced('alice').length);
});
