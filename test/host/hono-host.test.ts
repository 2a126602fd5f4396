import { createAdaptorServer } from '@hono/node-server';
import { firstValueFrom } from 'rxjs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createApp } from '../../examples/hono-host/app.mjs';
import { fetchUpstream } from '../../src/host/index.js';
import { LiveResourceStore, conditionalEditors, gatewaySource, nativeSource } from '../../src/index.js';
import { fakeCluster } from '../../src/testing/index.js';
import { SETTINGS, listen, send, until } from './support/loopback.js';

const metadata = { name: 'settings', namespace: 'app' };
const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { key: 'plain' } };
const secret = { apiVersion: 'v1', kind: 'Secret', metadata, data: { key: 'eA==' } };

async function start() {
  const cluster = fakeCluster({ objects: [settings, secret] });
  const groups = { alice: ['editors'], bob: [] };
  const app = createApp({
    upstream: () => fetchUpstream(cluster.fetch),
    secret: 'for this test',
    signIn: ({ user }) => groups[user] && { user, groups: groups[user] },
    audit: () => {},
  });
  const url = await listen(createAdaptorServer({ fetch: app.fetch }));
  async function signIn(user, type = 'application/json') {
    const init = { method: 'POST', headers: { 'content-type': type }, body: { user } };
    return (await send(url, '/session', init)).headers['set-cookie']?.[0].split(';')[0];
  }
  return { url, cluster, signIn };
}

test('the Hono example needs a session that it signed and that has not ended', async () => {
  const { url, signIn } = await start();
  const read = async (cookie) => (await send(url, SETTINGS, { headers: { cookie } })).status;
  const cookie = await signIn('bob');
  expect([await signIn('nobody'), await signIn('bob', 'text/plain')]).toEqual([undefined, undefined]);
  expect([await read(undefined), await read(cookie.slice(0, -4)), await read(cookie)]).toEqual([
    401, 401, 200,
  ]);

  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 9 * 3600_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect(await read(cookie)).toBe(401);
});

const SOURCES = {
  configmaps: (url, options) => nativeSource({ proxy: `${url}/k8s`, ...options }),
  secrets: (url, options) => gatewaySource({ url: `${url}/resource-stream/v1`, ...options }),
};

test.each([
  ['alice', 'configmaps', 'saved', settings],
  ['alice', 'secrets', 'saved', secret],
  ['bob', 'configmaps', 'refused', settings],
  ['bob', 'secrets', 'refused', secret],
])('in the Hono example %s follows %s, and a change is %s', async (user, resource, outcome, object) => {
  const { url, cluster, signIn } = await start();
  const own = { cookie: await signIn(user), origin: url };
  const store = new LiveResourceStore<any>(
    SOURCES[resource](url, {
      scope: { version: 'v1', resource, namespace: 'app' },
      fetch: (to, init) => fetch(to, { ...init, headers: { ...init.headers, ...own } }),
    }),
  );
  onTestFinished(() => store.close());
  await until(() => expect(store.connection.status).toBe('live'));
  const [shown] = store.snapshot.objects;
  expect(shown.data).toEqual(resource === 'secrets' ? undefined : object.data);

  const editor = conditionalEditors(store).open(shown);
  editor.set(['metadata', 'labels', 'by'], user);
  expect((await firstValueFrom(editor.save())).type).toBe(outcome);
  expect(cluster.get(object).metadata.labels?.by).toBe(outcome === 'saved' ? user : undefined);

  store.close();
  await until(() => expect(cluster.openWatches).toBe(0));
});
