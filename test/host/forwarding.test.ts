import { once } from 'node:events';
import http from 'node:http';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fetchUpstream, serverUpstream } from '../../src/host/index.js';
import {
  CONFIGMAPS,
  PATCH,
  SETTINGS,
  listen,
  open,
  proxyRig,
  recordingServer,
  until,
} from './support/loopback.js';

test('request headers pass by allowlist', async () => {
  const host = await proxyRig();
  const accept = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
  await host.get(CONFIGMAPS, {
    accept,
    cookie: 'session=1',
    authorization: 'Bearer from-the-browser',
    'impersonate-user': 'root',
    'impersonate-group': 'system:masters',
    'impersonate-extra-scopes': 'all',
    'x-remote-user': 'root',
    'if-none-match': '"1"',
  });
  expect(host.seen[0].headers).toEqual({
    accept,
    authorization: 'Bearer host-token',
    'impersonate-user': 'alice',
    'impersonate-group': 'editors',
    'user-agent': 'krm-rx',
    connection: 'keep-alive',
    host: new URL(host.clusterURL).host,
  });
});

test('response headers pass by allowlist, and a resource is never cached', async () => {
  const host = await proxyRig({}, (_, response) => {
    response.setHeader('warning', ['299 - "unknown field \\"a\\""', '299 - "second"']);
    response.writeHead(429, {
      'retry-after': '3',
      'set-cookie': 'upstream=1',
      'cache-control': 'public',
      'access-control-allow-origin': '*',
      'www-authenticate': 'Basic',
      'x-internal': 'node-7',
    });
    response.end();
  });
  for (const answer of [await host.get(SETTINGS), await host.patch(SETTINGS, PATCH)]) {
    const {
      date,
      connection,
      'keep-alive': keepAlive,
      'transfer-encoding': framing,
      ...headers
    } = answer.headers;
    expect(answer.status).toBe(429);
    expect(headers).toEqual({
      warning: '299 - "unknown field \\"a\\"", 299 - "second"',
      'retry-after': '3',
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      'content-security-policy': "default-src 'none'; sandbox",
    });
  }
});

test('OpenAPI is cached by the browser alone, and revalidated', async () => {
  const host = await proxyRig({}, (request, response) => {
    const caching = request.url.includes('hash') ? 'public, immutable' : 'no-cache, private';
    response.writeHead(request.headers['if-none-match'] ? 304 : 200, {
      etag: '"e"',
      'cache-control': caching,
    });
    response.end();
  });
  const hashed = await host.get('/k8s/openapi/v3/api/v1?hash=1');
  expect(hashed.headers).toMatchObject({
    etag: '"e"',
    'cache-control': 'private, max-age=31536000, immutable',
  });
  const again = await host.get('/k8s/openapi/v3/api/v1', { 'if-none-match': '"e"' });
  expect([again.status, again.headers['cache-control']]).toEqual([304, 'private, no-cache']);
});

test('bytes pass unparsed in both directions', async () => {
  const zipped = gzipSync('{ "n": 9007199254740993 }');
  const host = await proxyRig({}, (_, response) =>
    response.writeHead(200, { 'content-encoding': 'gzip' }).end(zipped),
  );
  const response = await open(host.url, SETTINGS, { headers: { 'accept-encoding': 'gzip' } });
  expect(response.headers['content-encoding']).toBe('gzip');
  expect(Buffer.concat(await response.toArray())).toEqual(zipped);

  const body =
    '{"metadata":{"uid":"u","resourceVersion":"7"}, "spec":{"n":9007199254740993,"s":"\\u003c é"}}';
  await host.patch(SETTINGS, body);
  expect(host.seen[1].body).toBe(body);
});

test.each([
  ['node:http', (url) => serverUpstream({ url })],
  ['fetch', (url) => fetchUpstream(fetch, url)],
])('a redirect is neither followed nor passed on, over %s', async (_, upstreamAt) => {
  const elsewhere = await recordingServer();
  const cluster = await recordingServer((_, response) =>
    response.writeHead(307, { location: elsewhere.url }).end(),
  );
  const host = await proxyRig({ upstream: upstreamAt(cluster.url) });
  const answer = await host.get(SETTINGS);
  expect([answer.status, answer.headers.location]).toEqual([502, undefined]);
  expect(elsewhere.seen).toEqual([]);
});

test('an unreachable cluster is a 502 that names no address', async () => {
  const url = await listen(http.createServer().on('connection', (socket) => socket.destroy()));
  const host = await proxyRig({ upstream: serverUpstream({ url }) });
  const answer = await host.get(SETTINGS);
  expect(answer.json).toMatchObject({ code: 502, message: 'The cluster cannot be reached.' });
  expect(answer.text).not.toMatch(/127\.0\.0\.1|ECONN/);
  expect(host.errors[0].cause.code).toMatch(/ECONNRESET|EPIPE/);
});

test('an answer that breaks off upstream breaks off for the browser', async () => {
  const host = await proxyRig({}, (_, response) => response.writeHead(200).write('{"items":['));
  const response = await open(host.url, CONFIGMAPS);
  await once(response, 'readable');
  host.seen[0].socket.destroy();
  await expect(response.toArray()).rejects.toThrow('aborted');
});

test('a read on a connection that the cluster has just closed is repeated, and a write is not', async () => {
  const used = new WeakSet();
  const host = await proxyRig({}, ({ socket }, response) => {
    if (used.has(socket)) socket.destroy();
    else response.end(void used.add(socket));
  });
  await host.get(SETTINGS);
  expect((await host.get(SETTINGS)).status).toBe(200);
  expect((await host.patch(SETTINGS, PATCH)).status).toBe(502);
  expect(host.seen.map(({ method }) => method)).toEqual(['GET', 'GET', 'GET', 'PATCH']);
});

test("a cluster's address may have a path, and its token may rotate", async () => {
  const cluster = await recordingServer();
  let turn = 0;
  const upstream = serverUpstream({ url: `${cluster.url}/clusters/one/`, token: async () => `t${++turn}` });
  const host = await proxyRig({ upstream });
  await host.get('/k8s/version');
  await host.get('/k8s/version');
  expect(cluster.seen.map(({ url, headers }) => `${url} ${headers.authorization}`)).toEqual([
    '/clusters/one/version Bearer t1',
    '/clusters/one/version Bearer t2',
  ]);
});

test('a cluster that never answers is a 504, even when the abort is ignored', async () => {
  const never = vi.fn(() => new Promise<Response>(() => {}));
  const host = await proxyRig({ upstream: fetchUpstream(never) });
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const answer = host.patch(SETTINGS, PATCH);
  await until(() => expect(never).toHaveBeenCalled());
  vi.advanceTimersByTime(65_000);
  expect((await answer).json).toMatchObject({ code: 504, reason: 'Timeout' });
  expect(host.audited).toMatchObject([{ outcome: 'unknown' }]);
});
