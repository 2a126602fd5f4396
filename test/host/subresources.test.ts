import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import WebSocket from 'ws';
import { onlyInNode } from './support/handlers.js';
import { PRECONDITIONS, proxyRig, textOf, until } from './support/loopback.js';

const LOG = '/k8s/api/v1/namespaces/app/pods/web/log';
const SCALE = '/k8s/apis/apps/v1/namespaces/app/deployments/web/scale';
const subresources = ['pods/log', 'deployments.apps/scale'];
const scope = { group: 'apps', version: 'v1', resource: 'deployments', namespace: 'app', name: 'web' };

const UID_TEST = { op: 'test', path: '/metadata/uid', value: 'u1' };
const COUNT_TEST = { op: 'test', path: '/spec/replicas', value: 1 };
const SET_COUNT = { op: 'add', path: '/spec/replicas', value: 2 };

const stayOpen = (_, response) => response.writeHead(200, { 'content-type': 'text/plain' }).flushHeaders();

test.each([
  [undefined, LOG],
  [undefined, SCALE],
  [['pods/log'], SCALE],
  [subresources, '/k8s/api/v1/namespaces/app/pods/web/exec'],
  [subresources, `${LOG}/more`],
  [subresources, '/k8s/apis/example.com/v1/namespaces/app/pods/web/log'],
  [subresources, SCALE.replace('deployments', 'statefulsets')],
  [subresources, '/k8s/api/v1/namespaces/app/deployments.apps/web/scale'],
  [['*/scale'], SCALE.replace('scale', 'status')],
])('with %j listed, nobody is asked about %s', async (listed, path) => {
  const host = await proxyRig({ subresources: listed, allowJsonPatch: true });
  expect((await host.get(path)).status).toBe(403);
  expect((await host.jsonPatch(path, [UID_TEST, COUNT_TEST, SET_COUNT])).status).toBe(403);
  expect([host.asked, host.seen]).toEqual([[], []]);
});

test.each([[['pods/exec']], [['*/log']], [['pods/*']], [['apps/deployments/scale']], ['pods/log']])(
  'a proxy does not start with the subresources %j',
  async (listed) => {
    await expect(proxyRig({ subresources: listed })).rejects.toThrow(/may list only/);
  },
);

describe('scale', () => {
  test('needs no other option, and the policy and the audit see it', async () => {
    const host = await proxyRig({ subresources, resources: [] });
    expect((await host.jsonPatch(SCALE, [UID_TEST, COUNT_TEST, SET_COUNT])).status).toBe(200);
    expect(host.seen).toMatchObject([{ method: 'PATCH', url: SCALE.slice(4) }]);
    const access = { verb: 'patch', scope, subresource: 'scale', paths: [['spec', 'replicas']] };
    expect([host.asked, host.audited]).toMatchObject([[access], [{ ...access, outcome: 'accepted' }]]);
    expect((await host.get(SCALE.replace('/scale', ''))).status).toBe(403);
  });

  test('does not open JSON Patch for the object, about which the policy hears no subresource', async () => {
    const host = await proxyRig({ subresources });
    const object = SCALE.replace('/scale', '');
    expect((await host.jsonPatch(object, [UID_TEST, COUNT_TEST, SET_COUNT])).status).toBe(415);
    await host.get(object);
    expect(Object.keys(host.asked[0])).toEqual(['identity', 'verb', 'scope', 'paths']);
  });

  test('takes only a conditional write of the count', async () => {
    const host = await proxyRig({ subresources, allowCreate: true, allowDelete: true });
    const answers = await Promise.all([
      host.jsonPatch(SCALE, [UID_TEST, SET_COUNT]),
      host.jsonPatch(SCALE, [COUNT_TEST, SET_COUNT]),
      host.patch(SCALE, { spec: { replicas: 2 } }),
      host.patch(SCALE, { metadata: { ...PRECONDITIONS, labels: { a: 'b' } } }),
      host.put(SCALE, {}),
      host.post(SCALE, {}),
      host.delete(SCALE, { preconditions: { uid: 'u1' } }),
      host.patch(LOG, { metadata: PRECONDITIONS }),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([400, 400, 400, 400, 405, 405, 405, 405]);
    expect(host.seen).toEqual([]);
  });
});

describe('a log', () => {
  test('passes unbuffered and unchanged, if the policy allows it', async () => {
    const authorize = ({ identity, subresource }) => subresource === 'log' && identity.user === 'alice';
    const host = await proxyRig({ subresources, authorize }, stayOpen);
    const response = await host.watch(`${LOG}?follow=true&container=app&tailLines=5`);
    expect(host.seen[0].url).toBe(`${LOG.slice(4)}?follow=true&container=app&tailLines=5`);
    expect(response.headers['x-accel-buffering']).toBe('no');
    host.seen[0].response.end('<b>one</b>\n');
    expect(await textOf(response)).toBe('<b>one</b>\n');
    expect((await host.get(LOG, { 'x-user': 'bob' })).json.message).toContain('get of pods/log');
    expect((await host.get(`${LOG}?insecureSkipTLSVerifyBackend=true`)).status).toBe(400);
  });

  test("takes one of the user's streams until the browser leaves", async () => {
    const host = await proxyRig({ subresources, maxStreamsPerIdentity: 1 }, stayOpen);
    const response = await host.watch(`${LOG}?follow=true`);
    expect((await host.watch()).statusCode).toBe(429);
    expect((await host.watch(LOG)).statusCode).toBe(429);
    response.destroy();
    await until(() => expect(host.seen[0].closed).toBe(true));
    expect((await host.watch()).statusCode).toBe(200);
  });

  onlyInNode.test('goes over a WebSocket as bytes, without waiting for a line end', async () => {
    const host = await proxyRig({ subresources }, stayOpen);
    const socket = new WebSocket(`${host.url.replace('http', 'ws')}${LOG}?follow=true`, 'binary.k8s.io', {
      origin: host.url,
    });
    await once(socket, 'open');
    host.seen[0].response.write(Buffer.from([0x61, 0xff]));
    expect(await once(socket, 'message')).toEqual([Buffer.from([0x61, 0xff]), true]);
  });
});
