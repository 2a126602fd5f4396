import { afterEach, expect, test, vi } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { webSocketTransport } from '../../src/index.js';
import { failure, frame, listBody } from '../support/watch-wire.js';
import { storeAt, until, watchServer } from './support/watch-server.js';

afterEach(() => vi.unstubAllGlobals());

/** A watch server that also upgrades. `handshake.mode` can refuse the upgrade, or leave it unanswered. */
async function socketServer() {
  const http = await watchServer();
  const upgrades = [];
  const handshake = { mode: 'accept' };
  const sockets = new WebSocketServer({ noServer: true });
  http.server.on('upgrade', (request, tcp, head) => {
    const upgrade: any = { version: new URL(request.url, http.url).searchParams.get('resourceVersion'), tcp };
    upgrades.push(upgrade);
    tcp.on('error', () => {});
    if (handshake.mode === 'accept') sockets.handleUpgrade(request, tcp, head, (ws) => (upgrade.ws = ws));
    else if (handshake.mode === 'refuse') tcp.end('HTTP/1.1 400 Bad Request\r\n\r\n');
    else tcp.resume().on('end', () => tcp.destroy());
  });
  const open = (options?) => storeAt(http.url, { transport: webSocketTransport({ WebSocket }), ...options });
  return { ...http, upgrades, handshake, open };
}

test('lists over HTTP and watches over a socket, whose messages may be text or bytes', async () => {
  const { open, upgrades, requests } = await socketServer();
  const { store, shows } = open();
  await shows('a@5 (live)');
  upgrades[0].ws.send(frame('MODIFIED', 'a@11'));
  upgrades[0].ws.send(frame('ADDED', 'b@12').trim());
  upgrades[0].ws.send(Buffer.from(frame('ADDED', 'é@13')));
  await shows('a@11 b@12 é@13 (live)');
  expect(requests.map(({ kind }) => kind)).toEqual(['list']);

  store.close();
  await until(() => expect(upgrades[0].tcp.destroyed).toBe(true));
});

test.each([
  ['closes', (ws) => ws.close(1000), 'DISCONNECTED'],
  ['breaks', (ws) => ws.terminate(), 'NETWORK'],
])('a socket that %s is resumed from the checkpoint', async (_how, end, code) => {
  const { open, upgrades, requests } = await socketServer();
  const { states, shows } = open();
  await shows('a@5 (live)');
  upgrades[0].ws.send(frame('MODIFIED', 'a@11'));
  await shows('a@11 (live)');
  end(upgrades[0].ws);
  await until(() => upgrades[1].ws.send(frame('MODIFIED', 'a@12')));
  await shows('a@12 (live)');
  expect(upgrades.map(({ version }) => version)).toEqual(['10', '11']);
  expect(states.find(({ status }) => status === 'retrying').error.code).toBe(code);
  expect(requests).toHaveLength(1);
});

test('a 410 over a socket closes it and lists again', async () => {
  const { open, upgrades, answer } = await socketServer();
  const { shows } = open();
  await shows('a@5 (live)');
  answer.list = (response) => response.end(listBody('20', ['b@15']));
  upgrades[0].ws.send(frame('ERROR', failure(410)));
  await shows('b@15 (live)');
  await until(() => expect(upgrades[0].tcp.destroyed).toBe(true));
});

test.each([
  [
    'a 403',
    403,
    'application/json',
    JSON.stringify(failure(403, 'bob cannot watch')),
    'FORBIDDEN',
    /bob cannot/,
  ],
  ['a sign-in page', 200, 'text/html', '<title>Sign in</title>', 'UNEXPECTED_RESPONSE', /sign-in page/],
])(
  'a failed handshake is explained by a plain request: %s',
  async (_name, status, type, body, code, message) => {
    const { open, handshake, answer, watches } = await socketServer();
    handshake.mode = 'refuse';
    answer.watch = (response) => response.writeHead(status, { 'content-type': type }).end(body);
    const { states, shows } = open();
    await shows(`a@5 (terminal: ${code})`);
    expect(states.at(-1).error.message).toMatch(message);
    expect(watches()).toHaveLength(1);
  },
);

test('a handshake that fails with a 401 renews the sign-in and is repeated', async () => {
  const { open, handshake, answer, upgrades } = await socketServer();
  handshake.mode = 'refuse';
  answer.watch = (response) => response.writeHead(401).end();
  const reauthenticate = vi.fn(async () => (handshake.mode = 'accept'));
  await open({ reauthenticate }).shows('a@5 (live)');
  expect(reauthenticate).toHaveBeenCalledOnce();
  expect(upgrades).toHaveLength(2);
});

test('a proxy that does not pass upgrades is named, and no HTTP watch is left open in their place', async () => {
  const { open, handshake, watches } = await socketServer();
  handshake.mode = 'refuse';
  const { states, shows } = open();
  const error = await until(() => states.find(({ status }) => status === 'retrying').error);
  expect(error.message).toMatch(/passes WebSocket upgrades/);

  handshake.mode = 'accept';
  await shows('a@5 (live)');
  await until(() => expect(watches().filter(({ open }) => open)).toEqual([]));
});

test('closing during the handshake drops the connection, and asks nothing further', async () => {
  const { open, handshake, upgrades } = await socketServer();
  handshake.mode = 'hold';
  const send = vi.fn(fetch);
  const { store } = open({ transport: webSocketTransport({ WebSocket, fetch: send }) });
  await until(() => expect(upgrades).toHaveLength(1));
  store.close();
  await until(() => expect(upgrades[0].tcp.destroyed).toBe(true));
  expect(send).toHaveBeenCalledOnce();
});

const watchOf = (url, accept = 'application/json') =>
  ({ kind: 'watch', method: 'GET', url, headers: { accept } }) as const;

test.each([
  [
    'document',
    { baseURI: 'https://example.com/app/' },
    '/k8s/pods?watch=1',
    'wss://example.com/k8s/pods?watch=1',
  ],
  ['document', { baseURI: 'http://localhost:8080/app/' }, 'k8s/pods', 'ws://localhost:8080/app/k8s/pods'],
  ['location', { href: 'https://example.com/worker.js' }, '/k8s/pods', 'wss://example.com/k8s/pods'],
])('the global WebSocket gets a URL resolved against the %s', (name, value, url, expected) => {
  const opened = [];
  class Socket extends EventTarget {
    constructor(target) {
      super();
      opened.push(target);
    }
    close() {}
  }
  vi.stubGlobal(name, value);
  vi.stubGlobal('WebSocket', Socket);
  webSocketTransport()(watchOf(url)).subscribe().unsubscribe();
  expect(opened).toEqual([expected]);
});

test("a gateway's stream stays on HTTP", () => {
  const transport = vi.fn();
  const request = watchOf('/resource-stream/v1', 'text/event-stream');
  webSocketTransport({ WebSocket, transport })(request);
  expect(transport.mock.calls).toEqual([[request]]);
});

test('without any WebSocket it says how to pass one', () => {
  vi.stubGlobal('WebSocket', undefined);
  expect(() => webSocketTransport()).toThrow(/WebSocket option/);
});
