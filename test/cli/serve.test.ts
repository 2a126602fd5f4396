import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { Server } from 'node:net';
import { join } from 'node:path';
import { filter, firstValueFrom } from 'rxjs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import WebSocket from 'ws';
import { canI, nativeSource, podLogs, scaleObject } from '../../src/index.js';
import { scratchFolder } from '../host/support/files.js';
import { served } from './support/served.js';

const PAGE = { accept: 'text/html,*/*' };

test('listens on loopback alone', async () => {
  const listen = vi.spyOn(Server.prototype, 'listen');
  onTestFinished(() => listen.mockRestore());
  await served('--demo');
  expect((listen.mock.contexts[0] as Server).address()).toMatchObject({ address: '127.0.0.1' });
});

test.each([
  ['localhost:4200', 200],
  ['[::1]:8001', 200],
  ['rebound.example', 403],
  ['localhost.rebound.example:8001', 403],
  ['127.0.0.1.rebound.example', 403],
])('a request for the host %s gets %i', async (host, status) => {
  const server = await served('--demo');
  for (const path of ['/k8s/version', '/demo'])
    expect((await server.get(path, { host })).status).toBe(status);
  const options = { origin: `http://${host}`, headers: { host } };
  const socket = new WebSocket(`${server.url.replace('http', 'ws')}/k8s/api/v1/pods?watch=1`, options);
  const outcome = await once(socket, 'open').then(() => '200', String);
  expect(outcome).toContain(String(status));
});

test('forwards Secrets only with --native-secrets', async () => {
  const path = '/k8s/api/v1/namespaces/default/secrets/credentials';
  expect((await (await served('--demo')).get(path)).status).toBe(403);
  expect((await (await served('--demo', '--native-secrets')).get(path)).json.data).toHaveProperty('password');
});

test('logs each write by its paths', async () => {
  const server = await served('--demo');
  const object = { metadata: { name: 'new' }, data: { 'a.b': 'hunter2' } };
  expect((await server.post('/k8s/api/v1/namespaces/default/configmaps', object)).status).toBe(201);
  expect(server.lines).toEqual(['create configmaps default/new (data["a.b"]): accepted, HTTP 201']);
});

describe('--www', () => {
  function site() {
    const folder = scratchFolder();
    const inside = [
      'index.html',
      'app.js',
      'a b.css',
      'docs/index.html',
      'empty/x.txt',
      '.env',
      '.git/config',
    ];
    for (const name of inside) folder.write(`www/${name}`, name);
    const www = join(folder.path, 'www');
    symlinkSync(folder.write('outside.txt', 'outside'), join(www, 'out.txt'));
    symlinkSync(folder.write('www-other/near.txt', 'outside'), join(www, 'near.txt'));
    symlinkSync(join(www, '.env'), join(www, 'env.txt'));
    symlinkSync(join(www, 'app.js'), join(www, 'alias.js'));
    return served('--demo', '--www', www);
  }

  test.each([
    ['/', 'index.html', 'text/html'],
    ['/app.js?v=1', 'app.js', 'text/javascript'],
    ['/alias.js', 'app.js', 'text/javascript'],
    ['/a%20b.css', 'a b.css', 'text/css'],
    ['/docs/', 'docs/index.html', 'text/html'],
    ['/deployments/web', 'index.html', 'text/html'],
    ['/configmaps/kube-root-ca.crt', 'index.html', 'text/html'],
    ['/configmaps/default/app-config.json', 'index.html', 'text/html'],
    ['/deployments/default/next.js', 'index.html', 'text/html'],
    ['/empty', 'index.html', 'text/html'],
  ])('serves %s from %s', async (path, file, type) => {
    const { status, text, headers } = await (await site()).get(path, PAGE);
    expect([status, text, headers['content-type']]).toEqual([200, file, `${type}; charset=utf-8`]);
  });

  test.each([
    '/.env',
    '/%2eenv',
    '/.git/config',
    '/env.txt',
    '/out.txt',
    '/near.txt',
    '/../outside.txt',
    '/%2e%2e/outside.txt',
    '/docs%2f..%2f..%2foutside.txt',
    '/docs%5c..%5c.env',
    '/app.js%00',
    '/%',
    '/k8s/nothing',
  ])('does not serve %s', async (path) => {
    expect((await (await site()).get(path, PAGE)).status).toBe(404);
  });

  test('falls back to the page only for a navigation, and only reads', async () => {
    const server = await site();
    expect((await server.get('/deployments/web', { accept: 'application/json' })).status).toBe(404);
    expect((await server.get('/missing.js', { accept: '*/*' })).status).toBe(404);
    expect((await server.post('/index.html', {})).status).toBe(405);
  });

  test("adds a folder's slash without leaving the site", async () => {
    const server = await site();
    expect((await server.get('/docs?a=1')).headers.location).toBe('/docs/?a=1');
    expect((await server.get('//docs')).headers.location).toBe('/docs/');
  });
});

test("the demo answers reviews, scales, and follows a Pod's log", async () => {
  const server = await served('--demo');
  const send = (url, init) => fetch(url, { ...init, headers: { ...init.headers, origin: server.url } });
  const scope = { group: 'apps', version: 'v1', resource: 'deployments', namespace: 'default' };
  const source = nativeSource({ proxy: `${server.url}/k8s`, scope, fetch: send });
  const web = (await server.get('/k8s/apis/apps/v1/namespaces/default/deployments/web')).json;
  const [pod] = (await server.get('/k8s/api/v1/namespaces/default/pods?labelSelector=app%3Dworker')).json
    .items;

  expect(await firstValueFrom(canI(source, { verb: 'patch', subresource: 'scale' }))).toEqual({
    type: 'allowed',
  });
  expect(await firstValueFrom(scaleObject(source, web, 0))).toMatchObject({ type: 'saved' });
  expect(server.lines).toEqual(['patch deployments/scale default/web (spec.replicas): accepted, HTTP 200']);
  const events$ = podLogs(source, pod, { follow: true, tailLines: 0 });
  const line = await firstValueFrom(events$.pipe(filter(({ type }) => type === 'line')));
  expect(line).toMatchObject({ text: expect.stringMatching(/ worker request \d+: GET /) });
});
