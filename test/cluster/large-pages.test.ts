import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { createHostProxy, serverUpstream } from '../../src/host/index.js';
import { metadataSource, nativeSource, watchScopes, webSocketTransport } from '../../src/index.js';
import { listen } from '../host/support/loopback.js';
import { eventually, sharedCluster } from './support/cluster.js';
import { configMapsIn, createConfigMap, installWidgets, openStore } from './support/watching.js';

const cluster = sharedCluster();

test('a user who may read two of three namespaces sees those, and why not the third', async () => {
  const namespaces = [await cluster.namespace(), await cluster.namespace(), await cluster.namespace()];
  for (const namespace of namespaces) await createConfigMap(cluster, namespace, 'a');
  for (const namespace of namespaces.slice(0, 2)) {
    await cluster.grant('bob', namespace, { resource: 'configmaps', verbs: ['list', 'watch'] });
  }
  let view;
  const sourceFor = (scope) => nativeSource({ proxy: cluster.url, fetch: cluster.fetchAs('bob'), scope });
  const watch = watchScopes(sourceFor, namespaces.map(configMapsIn)).subscribe((next) => (view = next));
  onTestFinished(() => watch.unsubscribe());

  await eventually(() => expect(view.settled).toBe(true));
  expect(view.objects.map(({ metadata }) => metadata.namespace)).toEqual(namespaces.slice(0, 2));
  expect(view.scopes[2].connection.error).toMatchObject({
    code: 'FORBIDDEN',
    message: expect.stringContaining(namespaces[2]),
  });
});

/** The host proxy on loopback, acting with one user's token. */
async function hostProxy(user) {
  const proxy = createHostProxy({
    upstream: serverUpstream({ url: cluster.url, ca: cluster.ca }),
    authenticate: () => ({ user, token: cluster.tokens[user] }),
    authorize: () => true,
    actAs: 'token',
  });
  return `${await listen(createServer(proxy).on('upgrade', proxy.upgrade))}/k8s`;
}

/** Source options for watching over sockets. The API server refuses a handshake that names no Origin. */
function overSockets(proxy, { fetch, ...socketOptions }: any = {}) {
  class Socket extends WebSocket {
    constructor(url) {
      super(url, { origin: new URL(proxy).origin, ...socketOptions });
    }
  }
  return { proxy, transport: webSocketTransport({ WebSocket: Socket, fetch }) };
}

const routes = {
  'the API server': async (user = 'admin') =>
    overSockets(cluster.url, {
      fetch: cluster.fetchAs(user),
      ca: cluster.ca,
      headers: { authorization: `Bearer ${cluster.tokens[user]}` },
    }),
  'kubectl proxy': async () => overSockets(await cluster.kubectlProxy()),
  'the host proxy': async (user = 'admin') => overSockets(await hostProxy(user)),
};

describe('a watch over a WebSocket', () => {
  test.each(Object.keys(routes))('to %s gets events, and recovers from a real 410', async (route) => {
    const widgets = await installWidgets(cluster);
    await widgets.create('a');
    const { holds, failures, changes } = openStore({ ...(await routes[route]()), scope: widgets.scope });
    await holds(['a']);
    await widgets.create('b');
    await holds(['a', 'b']);

    await widgets.expireHistory();
    await eventually(() => expect(failures.map(({ httpStatus }) => httpStatus)).toContain(410));
    await holds(['a', 'b']);
    await widgets.create('c');
    await holds(['a', 'b', 'c']);
    expect(changes).toEqual(['added a', 'added b', 'added c']);
  });

  test.each(Object.keys(routes))('to %s ends cleanly at its timeoutSeconds', async (route) => {
    const { proxy, transport } = await routes[route]();
    const path = `/api/v1/namespaces/${await cluster.namespace()}/configmaps`;
    const url = `${proxy}${path}?watch=1&resourceVersion=0&timeoutSeconds=1`;
    const events = [];
    await transport({ kind: 'watch', method: 'GET', url, headers: {} }).forEach((event) =>
      events.push(event),
    );
    expect(events).toEqual([{ status: 200, headers: {} }]);
  });

  test.each(['the API server', 'the host proxy'])('to %s learns that RBAC refused it', async (route) => {
    const namespace = await cluster.namespace();
    await cluster.grant('bob', namespace, { resource: 'configmaps', verbs: ['list'] });
    const { holds, failures } = openStore({
      ...(await routes[route]('bob')),
      scope: configMapsIn(namespace),
    });
    await holds([], 'terminal');
    expect(failures).toMatchObject([{ code: 'FORBIDDEN', message: expect.stringContaining('cannot watch') }]);
  });
});

describe('a metadata-only watch', () => {
  const ways = {
    directly: async () => ({ proxy: cluster.url, fetch: cluster.fetchAs() }),
    'through the host proxy': async () => ({ proxy: await hostProxy('admin'), fetch }),
  };

  test.each(Object.keys(ways))('%s is sent no data, from an empty list on', async (way) => {
    const namespace = await cluster.namespace();
    const { proxy, fetch: send } = await ways[way]();
    let received = '';
    const recording = async (url, init) => {
      const response = await send(url, init);
      const record = new TransformStream({
        transform(bytes, controller) {
          received += Buffer.from(bytes).toString();
          controller.enqueue(bytes);
        },
      });
      return new Response(response.body.pipeThrough(record), response);
    };
    const { store, holds } = openStore(
      { proxy, fetch: recording, scope: configMapsIn(namespace) },
      metadataSource,
    );
    await holds([]);
    await createConfigMap(cluster, namespace, 'a', { tier: 'web' });
    await holds(['a']);
    store.reconnect();
    await holds(['a']);

    expect(store.snapshot.objects).toMatchObject([{ metadata: { labels: { tier: 'web' } } }]);
    expect(received).toContain('"tier":"web"');
    expect(received).not.toContain('"red"');
  });

  test('over a WebSocket still holds only metadata', async () => {
    const namespace = await cluster.namespace();
    const options = { ...(await routes['the API server']()), scope: configMapsIn(namespace) };
    const { store, holds } = openStore(options, metadataSource);
    await holds([]);
    await createConfigMap(cluster, namespace, 'a');
    await holds(['a']);
    expect(Object.keys(store.snapshot.objects[0])).toEqual(['kind', 'apiVersion', 'metadata']);
  });
});
