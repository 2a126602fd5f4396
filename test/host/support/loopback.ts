import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished, vi } from 'vitest';
import { serverUpstream } from '../../../src/host/index.js';
import { handlers } from './handlers.js';

/** Waits on a condition, for as long as a busy machine may need. */
export const until = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 60_000, interval: 10 });

/** Has a server listen on loopback until the test ends, and returns its URL. */
export async function listen(server, scheme = 'http') {
  const sockets = new Set<any>();
  server.on('connection', (socket) => sockets.add(socket));
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `${scheme}://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Reads a whole stream as text. */
export async function textOf(stream) {
  return Buffer.concat(await stream.toArray()).toString();
}

/** Sends a request exactly as written, which fetch would not, and resolves at the response's head. */
export function open(url, path, { method = 'GET', headers = {}, body = undefined as any } = {}) {
  const bytes =
    body === undefined || typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
  const length = bytes === undefined ? {} : { 'content-length': Buffer.byteLength(bytes) };
  const given = Object.entries({ ...length, ...headers }).filter(([, value]) => value !== undefined);
  return new Promise<http.IncomingMessage>((resolve, reject) => {
    const options = { method, path, headers: Object.fromEntries(given) };
    http.request(url, options, resolve).on('error', reject).end(bytes);
  });
}

/** Sends a request and reads the whole answer. */
export async function send(url, path, init?) {
  const response = await open(url, path, init);
  const text = await textOf(response);
  const json = response.headers['content-type']?.includes('json') && text ? JSON.parse(text) : undefined;
  return { status: response.statusCode, headers: response.headers, text, json };
}

function answerPlainly(request, response) {
  response.writeHead(200, { 'content-type': 'application/json' });
  if (request.url.includes('watch=1')) response.flushHeaders();
  else response.end('{}');
}

/** A stand-in for the API server that records what reaches it. By default a watch stays open. */
export async function recordingServer(
  answer = answerPlainly,
  server: any = http.createServer(),
  scheme = 'http',
) {
  const seen: any[] = [];
  server.on('request', async (request, response) => {
    const { method, url, headers, headersDistinct, socket } = request;
    const entry = {
      method,
      url,
      headers,
      headersDistinct,
      socket,
      response,
      body: await textOf(request),
      closed: false,
    };
    response.on('close', () => (entry.closed = true));
    seen.push(entry);
    answer(request, response);
  });
  return { url: await listen(server, scheme), seen };
}

export const SETTINGS = '/k8s/api/v1/namespaces/app/configmaps/settings';
export const CONFIGMAPS = '/k8s/api/v1/namespaces/app/configmaps';
export const PRECONDITIONS = { uid: 'u1', resourceVersion: '7' };
export const PATCH = { metadata: PRECONDITIONS, data: { colour: 'blue' } };

/** Serves a proxy, with its upgrades, and gives ways to call it. */
export async function serveProxy(options) {
  const proxy = handlers.proxy(options);
  const url = await listen(http.createServer(proxy).on('upgrade', proxy.upgrade));
  const write =
    (method, type) =>
    (path, body?, headers = {}) =>
      send(url, path, { method, body, headers: { 'content-type': type, origin: url, ...headers } });
  return {
    url,
    get: (path, headers = {}) => send(url, path, { headers }),
    watch: (path = `${CONFIGMAPS}?watch=1`, headers = {}) => open(url, path, { headers }),
    patch: write('PATCH', 'application/merge-patch+json'),
    jsonPatch: write('PATCH', 'application/json-patch+json'),
    post: write('POST', 'application/json'),
    put: write('PUT', 'application/json'),
    delete: write('DELETE', 'application/json'),
  };
}

/** A proxy in front of a recording server. It takes the user from `x-user`, and is alice without it. */
export async function proxyRig(options = {}, answer?) {
  const cluster = await recordingServer(answer);
  const [asked, audited, errors] = [[], [], []] as any[][];
  const host = await serveProxy({
    upstream: serverUpstream({ url: cluster.url, token: 'host-token' }),
    actAs: 'impersonate',
    authenticate: (request) => ({ user: request.headers['x-user'] ?? 'alice', groups: ['editors'] }),
    authorize: (access) => asked.push(access) > 0,
    audit: (event) => audited.push(event),
    onError: (error) => errors.push(error),
    ...options,
  });
  return { ...host, seen: cluster.seen, clusterURL: cluster.url, asked, audited, errors };
}
