import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import WebSocket from 'ws';
import { handlers, onlyInNode } from './support/handlers.js';
import { CONFIGMAPS, PATCH, SETTINGS, proxyRig, textOf, until } from './support/loopback.js';

const WATCH = `${CONFIGMAPS}?watch=1`;

/** Opens a WebSocket. It resolves when that is open, or with the answer that failed the handshake. */
function connect(host, path = WATCH, options = {}, protocols = []) {
  const socket = new WebSocket(host.url.replace('http', 'ws') + path, protocols, {
    origin: host.url,
    ...options,
  });
  const messages = [];
  socket.on('message', (data, binary) => messages.push(binary ? data : String(data)));
  const closed = new Promise((resolve) => socket.on('close', resolve));
  return new Promise<any>((resolve, reject) => {
    socket.on('error', reject).on('open', () => resolve({ socket, messages, closed }));
    socket.on('unexpected-response', async (_, response) => resolve(JSON.parse(await textOf(response))));
  });
}

const CARRIERS = {
  HTTP: async (host) => {
    const response = await host.watch();
    const closed = new Promise((resolve) => response.on('error', () => {}).on('close', resolve));
    return { resume: () => response.resume(), leave: () => response.destroy(), closed };
  },
  WebSocket: async (host) => {
    const { socket, closed } = await connect(host);
    socket.pause();
    return { resume: () => socket.resume(), leave: () => socket.terminate(), closed };
  },
};

const carriers = Object.entries(CARRIERS).filter(([name]) => name === 'HTTP' || !handlers.throughFetch);

describe.each(carriers)('a watch over %s', (_, watch) => {
  test('ends upstream when the browser leaves, and gives its place back', async () => {
    const host = await proxyRig({ maxStreamsPerIdentity: 1 });
    const first = await watch(host);
    expect((await host.get(WATCH)).status).toBe(429);
    first.leave();
    await until(() => expect(host.seen[0].closed).toBe(true));
    expect((await host.watch()).statusCode).toBe(200);
    expect(host.errors).toEqual([]);
  });

  test('holds the cluster back while the browser does not read', async () => {
    const host = await proxyRig();
    const browser = await watch(host);
    const [{ response }] = host.seen;
    const line = `${'x'.repeat(2 ** 20)}\n`;
    // The sockets in between hold a few MiB. A proxy that kept reading would take a line every round.
    let lines = 0;
    for (let round = 0; round < 300; round++) {
      if (!response.writableNeedDrain) response.write(line, () => lines++);
      await host.get('/k8s/version');
    }
    expect(lines).toBeLessThan(50);
    browser.resume();
    await until(() => expect(response.writableNeedDrain).toBe(false));
  });

  test('is cut after its time, even when the cluster does not end it', async () => {
    const host = await proxyRig({ maxWatchMs: 600_000 });
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const browser = await watch(host);
    browser.resume();
    vi.advanceTimersByTime(600_000);
    await host.get('/k8s/version');
    expect(host.seen[0].closed).toBe(false);
    vi.advanceTimersByTime(1000);
    vi.useRealTimers();
    await browser.closed;
    await until(() => expect(host.seen[0].closed).toBe(true));
  });
});

describe('a watch', () => {
  test('has its headers at once and each event as it comes', async () => {
    const host = await proxyRig();
    const response = await host.watch();
    expect(response.headers).toMatchObject({
      'cache-control': 'no-store, no-transform',
      'x-accel-buffering': 'no',
    });
    expect(host.asked[0].verb).toBe('watch');
    expect(String((await once(response, 'data'))[0])).toBe('\n');
    for (const piece of ['{"type":', '"ADDED"}\n']) {
      host.seen[0].response.write(piece);
      expect(String((await once(response, 'data'))[0])).toBe(piece);
    }
  });

  test.each([
    [200, { 'content-type': 'application/json;stream=watch' }, '\nbody'],
    [200, { 'content-type': 'application/json', 'content-encoding': 'gzip' }, 'body'],
    [200, { 'content-type': 'application/vnd.kubernetes.protobuf;stream=watch' }, 'body'],
    [200, { 'content-type': 'application/json-seq' }, 'body'],
    [410, { 'content-type': 'application/json' }, 'body'],
  ])('answered with %i and %j reads %j', async (status, headers, text) => {
    const host = await proxyRig({}, (_, response) => response.writeHead(status, headers).end('body'));
    expect(await textOf(await host.watch())).toBe(text);
  });

  test.each([
    ['', '60'],
    ['&timeoutSeconds=0', '60'],
    ['&timeoutSeconds=45', '45'],
    ['&timeoutSeconds=99999999999999999999999', '60'],
  ])('with %j asks the cluster for %s seconds', async (query, seconds) => {
    const host = await proxyRig({ maxWatchMs: 60_000 });
    await host.watch(WATCH + query);
    expect(new URL(host.seen[0].url, host.url).searchParams.getAll('timeoutSeconds')).toEqual([seconds]);
  });

  test("counts against its own user's cap, and blocks no other request", async () => {
    const host = await proxyRig({ maxStreamsPerIdentity: 2 });
    await Promise.all([host.watch(), host.watch()]);
    const refused = await host.get(WATCH);
    expect([refused.json.reason, refused.headers['retry-after']]).toEqual(['TooManyRequests', '5']);
    expect((await host.watch(WATCH, { 'x-user': 'bob' })).statusCode).toBe(200);
    expect((await host.get(CONFIGMAPS)).status).toBe(200);
  });

  test('that the cluster refuses gives its place back', async () => {
    const host = await proxyRig({ maxStreamsPerIdentity: 1 }, (_, response) => response.writeHead(403).end());
    expect([(await host.get(WATCH)).status, (await host.get(WATCH)).status]).toEqual([403, 403]);
  });

  test('is not started for a browser that left while the policy decided', async () => {
    const waiting = [];
    const authenticate = (request) => ({ user: 'alice', socket: request.socket });
    const authorize = ({ identity }) => new Promise((allow) => waiting.push({ allow, ...identity }));
    const host = await proxyRig({ authenticate, authorize });
    const socket = net.connect(Number(new URL(host.url).port), '127.0.0.1');
    socket.write(`GET ${WATCH} HTTP/1.1\r\nHost: a\r\n\r\n`);
    await until(() => expect(waiting).toHaveLength(1));
    socket.destroy();
    await until(() => expect(waiting[0].socket.destroyed).toBe(true));
    waiting[0].allow(true);
    await host.get('/k8s/version');
    expect(host.seen.map(({ url }) => url)).toEqual(['/version']);
  });

  onlyInNode.test('that is queued on a pipelined connection ends with that connection', async () => {
    const host = await proxyRig();
    const socket = net.connect(Number(new URL(host.url).port), '127.0.0.1');
    socket.write(`GET ${WATCH} HTTP/1.1\r\nHost: a\r\n\r\n`.repeat(2));
    await until(() => expect(host.seen).toHaveLength(2));
    socket.destroy();
    await until(() => expect(host.seen.map(({ closed }) => closed)).toEqual([true, true]));
  });

  onlyInNode.test('does not keep the answer to a write that is queued behind it', async () => {
    const host = await proxyRig({}, (_, response) => response.write('x'.repeat(100_000)));
    const socket = net.connect(Number(new URL(host.url).port), '127.0.0.1');
    const body = JSON.stringify(PATCH);
    const headers = `Content-Type: application/merge-patch+json\r\nContent-Length: ${body.length}`;
    socket.write(`GET ${WATCH} HTTP/1.1\r\nHost: a\r\n\r\n`);
    socket.write(`PATCH ${SETTINGS} HTTP/1.1\r\nHost: a\r\n${headers}\r\n\r\n${body}`);
    await until(() => expect([host.seen.length, host.audited.length]).toEqual([2, 1]));
    socket.destroy();
    await until(() => expect(host.seen.map(({ closed }) => closed)).toEqual([true, true]));
  });
});

onlyInNode.describe('a WebSocket', () => {
  test('carries one text message a line, however the bytes were cut, and closes cleanly', async () => {
    const host = await proxyRig();
    const { messages, closed } = await connect(host);
    const lines = [1, 124, 125, 126, 65_534, 65_535, 300_000].map((size) => `${'x'.repeat(size)}\n`);
    const accent = Buffer.from('é\n');
    const { response } = host.seen[0];
    response.write(lines.join(''));
    response.write(accent.subarray(0, 1));
    await until(() => expect(messages).toHaveLength(lines.length));
    response.end(accent.subarray(1));
    expect(await closed).toBe(1000);
    expect(messages).toEqual([...lines, 'é\n']);
  });

  test('ends abnormally when the cluster breaks off', async () => {
    const host = await proxyRig();
    const { closed } = await connect(host);
    host.seen[0].socket.destroy();
    expect(await closed).toBe(1006);
  });

  test('answers a ping and a close', async () => {
    const host = await proxyRig();
    const { socket, closed } = await connect(host);
    socket.ping('there?');
    expect(String((await once(socket, 'pong'))[0])).toBe('there?');
    socket.close(1000);
    expect(await closed).toBe(1000);
    await until(() => expect(host.seen[0].closed).toBe(true));
  });

  test('takes no messages', async () => {
    const host = await proxyRig();
    const { socket, closed } = await connect(host);
    socket.send('hello');
    expect(await closed).toBe(1003);
  });

  /** Sends a handshake by hand, and gives the answer, with its socket if it was accepted. */
  function handshake(host, headers = {}) {
    const usual = {
      connection: 'Upgrade',
      upgrade: 'websocket',
      'sec-websocket-key': Buffer.alloc(16).toString('base64'),
      'sec-websocket-version': '13',
    };
    return new Promise<any>((resolve) =>
      http
        .get(host.url + WATCH, { headers: { ...usual, ...headers } }, resolve)
        .on('upgrade', (response, socket) => resolve(Object.assign(response, { socket }))),
    );
  }

  test.each([
    { 'sec-websocket-version': '8' },
    { 'sec-websocket-version': '14' },
    { 'sec-websocket-key': 'short' },
    { 'sec-websocket-protocol': 'a b' },
    { upgrade: 'h2c' },
  ])('with %j is refused before the cluster, and told the version to use', async (headers) => {
    const host = await proxyRig();
    const answer = await handshake(host, headers);
    expect([answer.statusCode, answer.headers['sec-websocket-version']]).toEqual([400, '13']);
    expect(JSON.parse(await textOf(answer)).kind).toBe('Status');
    expect(host.seen).toEqual([]);
  });

  test.each([
    ['an unmasked ping', [0x89, 0], 1002],
    ['a reserved bit', [0xc9, 0x80, 0, 0, 0, 0], 1002],
    ['a close code that does not exist', [0x88, 0x82, 0, 0, 0, 0, 0, 1], 1002],
    ['a long message', [0x82, 0xfe, 0xff, 0xff], 1009],
  ])('closes at %s', async (_, bytes, code) => {
    const host = await proxyRig();
    const { socket } = await handshake(host);
    socket.write(Buffer.from(bytes));
    expect([...Buffer.concat(await socket.toArray())]).toEqual([0x88, 2, code >> 8, code & 0xff]);
    await until(() => expect(host.seen[0].closed).toBe(true));
  });

  test.each(['base64.binary.k8s.io', 'v5.channel.k8s.io'])('does not claim to speak %s', async (offer) => {
    const answer = await handshake(await proxyRig(), { 'sec-websocket-protocol': offer });
    expect([answer.statusCode, answer.headers['sec-websocket-protocol']]).toEqual([101, undefined]);
  });

  test('echoes a subprotocol, and forwards none', async () => {
    const host = await proxyRig();
    const { socket } = await connect(host, WATCH, {}, [
      'base64url.bearer.authorization.k8s.io.dG9rZW4',
      'v1',
    ]);
    expect(socket.protocol).toBe('v1');
    expect(JSON.stringify(host.seen[0].headers)).not.toMatch(/websocket|dG9rZW4/i);
  });

  test.each([
    [WATCH, { origin: 'https://elsewhere.example' }, 403],
    [WATCH, { origin: 'null' }, 403],
    [WATCH, { origin: undefined, headers: { cookie: 'session=1' } }, 403],
    [WATCH, { headers: { 'x-user': 'system:admin' } }, 403],
    [WATCH, { protocolVersion: 8 }, 400],
    [CONFIGMAPS, {}, 400],
    [SETTINGS, {}, 400],
    ['/k8s/api/v1/namespaces/app/pods/web/exec', {}, 403],
    ['/k8s/api/v1/secrets?watch=1', {}, 403],
    ['/elsewhere', {}, 404],
  ])('to %s with %j is refused with %i', async (path, options, code) => {
    const host = await proxyRig();
    expect(await connect(host, path, options)).toMatchObject({ kind: 'Status', code });
    expect(host.seen).toEqual([]);
  });

  test("fails its handshake with the cluster's own refusal", async () => {
    const host = await proxyRig({}, (_, response) => response.writeHead(403).end('{"reason":"Forbidden"}'));
    expect(await connect(host)).toEqual({ reason: 'Forbidden' });
  });
});
