import { once } from 'node:events';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import WebSocket from 'ws';
import { fetchUpstream } from '../../src/host/index.js';
import { resourceStreamURL, webSocketTransport } from '../../src/index.js';
import { fakeCluster } from '../../src/testing/index.js';
import { fetchAs, listen, startGateway } from '../gateway/support/host.js';
import { handlers, onlyInNode } from './support/handlers.js';
import { textOf, until } from './support/loopback.js';

const scope = { version: 'v1', resource: 'configmaps', namespace: 'app' };
const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace: 'app' } };

async function setUp(options = {}) {
  const cluster = fakeCluster({ objects: [settings] });
  return { cluster, gateway: await startGateway({ upstream: fetchUpstream(cluster.fetch), ...options }) };
}

function connect(url, options = {}) {
  const socket = new WebSocket(url.replace('http', 'ws'), { headers: { 'x-user': 'alice' }, ...options });
  onTestFinished(() => socket.terminate());
  const messages = [];
  socket.on('message', (data) => messages.push(String(data))).on('error', () => {});
  return { socket, messages };
}

const CARRIERS = {
  HTTP: async (gateway) => {
    const stream = await gateway.stream(scope);
    return { flow: stream.response, text: () => stream.text, leave: stream.leave };
  },
  WebSocket: async (gateway) => {
    const { socket, messages } = connect(resourceStreamURL(gateway.url, scope));
    await once(socket, 'open');
    return { flow: socket, text: () => messages.join(''), leave: () => socket.terminate() };
  },
};

const carriers = Object.entries(CARRIERS).filter(([name]) => name === 'HTTP' || !handlers.throughFetch);

describe.each(carriers)("a gateway's stream over %s", (_, open) => {
  test('merges changes while the browser does not read, and ends at the latest', async () => {
    const { cluster, gateway } = await setUp();
    const { flow, text } = await open(gateway);
    await until(() => expect(text()).toContain('synced'));
    flow.pause();
    // The sockets in between hold a few MiB. A gateway that never noticed would send them all.
    let sent = 0;
    while (gateway.count('coalesced') === 0 && sent < 200) {
      cluster.patch(settings, { data: { big: `${++sent}`.padEnd(2 ** 19, '.') } });
      await gateway.read({ ...scope, name: 'absent' });
    }
    expect(sent).toBeLessThan(200);
    cluster.patch(settings, { data: { big: 'the latest' } });
    flow.resume();
    await until(() => expect(text().slice(-1000)).toContain('the latest'));
  });

  test('ends upstream when the browser leaves, and gives its place back', async () => {
    const { cluster, gateway } = await setUp({ maxStreamsPerIdentity: 1 });
    const first = await open(gateway);
    await until(() => expect(cluster.openWatches).toBe(1));
    first.leave();
    await until(() => expect(cluster.openWatches).toBe(0));
    const second = await open(gateway);
    await until(() => expect(second.text()).toContain('synced'));
  });
});

onlyInNode.describe("a gateway's WebSocket", () => {
  class AlicesSocket extends WebSocket {
    constructor(url) {
      super(url, { headers: { 'x-user': 'alice' } });
    }
  }

  test('has one message for each event of the plain stream', async () => {
    const { gateway } = await setUp();
    const plain = await (await gateway.stream(scope)).reaches('synced');
    const { messages } = connect(resourceStreamURL(gateway.url, scope));
    await until(() => expect(messages).toHaveLength(3));
    expect(messages).toEqual(plain.text.split(/(?<=\n\n)/));
  });

  test('is told of a refusal in the stream, and closed cleanly', async () => {
    const { gateway } = await setUp({ authorize: () => false });
    const { socket, messages } = connect(resourceStreamURL(gateway.url, scope));
    expect((await once(socket, 'close'))[0]).toBe(1000);
    expect(messages).toEqual([expect.stringContaining('"code":"FORBIDDEN"')]);
  });

  test.each([
    ['', { origin: 'https://elsewhere.example' }, 403],
    ['', { headers: { cookie: 'session=1' } }, 403],
    ['/object', {}, 400],
    ['/other', {}, 404],
  ])('to %j with %j is refused with %i', async (path, options, code) => {
    const { cluster, gateway } = await setUp();
    const { socket } = connect(
      resourceStreamURL(gateway.url + path, { ...scope, name: 'settings' }),
      options,
    );
    const [, response] = await once(socket, 'unexpected-response');
    expect(JSON.parse(await textOf(response))).toMatchObject({ kind: 'Status', code });
    expect(cluster.requests).toEqual([]);
  });

  test.each([
    [true, 0],
    [undefined, 1],
  ])('with gateway: %s, a store goes live on %i plain requests', async (option, requests) => {
    const { cluster, gateway } = await setUp();
    const fetch = vi.fn(fetchAs('alice'));
    const transport = webSocketTransport({ gateway: option, WebSocket: AlicesSocket, fetch });
    const store = gateway.store(scope, 'alice', { transport });
    await until(() => expect(store.connection.status).toBe('live'));
    cluster.patch(settings, { data: { note: 'café\n\n🔐' } });
    await until(() => expect(store.snapshot.objects[0].data).toEqual({ note: 'café\n\n🔐' }));
    expect(fetch).toHaveBeenCalledTimes(requests);
  });

  test('whose handshake fails where the plain stream works says where to look', async () => {
    const { gateway } = await setUp({ origins: ['https://app.example'] });
    class ForeignSocket extends WebSocket {
      constructor(url) {
        super(url, { origin: 'https://other.example' });
      }
    }
    const transport = webSocketTransport({
      gateway: true,
      WebSocket: ForeignSocket,
      fetch: fetchAs('alice'),
    });
    const store = gateway.store(scope, 'alice', { transport, maxRetries: 0 });
    await until(() => expect((store.connection as any).error?.message).toMatch(/upgrade handler.*origin/));
  });

  test('is not asked for by a misspelt option', () => {
    expect(() => webSocketTransport({ gatway: true } as any)).toThrow(/Did you mean "gateway"/);
  });
});

test.each([
  ['gateway', '/resource-stream/v1?version=v1&resource=configmaps&namespace=app'],
  ['proxy', '/k8s/api/v1/configmaps?watch=1'],
])('a %s whose upgrade is not mounted tells a WebSocket so', async (name, path) => {
  const handler = handlers[name]({
    upstream: fetchUpstream(fakeCluster().fetch),
    actAs: 'host',
    resources: [{ resource: 'configmaps' }],
    authenticate: () => ({ user: 'alice' }),
    authorize: () => true,
  });
  const { socket } = connect((await listen(handler)) + path);
  const [, response] = await once(socket, 'unexpected-response');
  expect(response.statusCode).toBe(400);
  expect(await textOf(response)).toContain(`${name}.upgrade`);
});
