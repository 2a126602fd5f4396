import { once } from 'node:events';
import { createServer } from 'node:http';
import express from 'express';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import WebSocket from 'ws';
import { createHost } from '../../examples/express-host/app.mjs';
import { createHostProxy, fetchUpstream } from '../../src/host/index.js';
import { fakeCluster } from '../../src/testing/index.js';
import { CONFIGMAPS, SETTINGS, listen, send } from './support/loopback.js';

const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace: 'app' } };
const JSON_TYPE = { 'content-type': 'application/json' };

describe('the Express example', () => {
  async function start() {
    const [users, audited] = [new Set(), []];
    const cluster = fakeCluster({ objects: [settings], authorize: ({ user }) => Boolean(users.add(user)) });
    const groups = { alice: ['editors'], bob: [] };
    const url = await listen(
      createHost({
        upstream: fetchUpstream(cluster.fetch),
        secret: 'for this test',
        signIn: ({ user }) => groups[user] && { user, groups: groups[user] },
        audit: (event) => audited.push(event),
      }),
    );
    async function signIn(user) {
      const { headers } = await send(url, '/session', { method: 'POST', headers: JSON_TYPE, body: { user } });
      return headers['set-cookie']?.map((cookie) => cookie.split(';')[0]).join('; ');
    }
    async function save(cookie, patch, origin = url) {
      const { uid, resourceVersion } = cluster.get(settings).metadata;
      const headers = { cookie, origin, 'content-type': 'application/merge-patch+json' };
      const body = { ...patch, metadata: { uid, resourceVersion } };
      return (await send(url, SETTINGS, { method: 'PATCH', headers, body })).status;
    }
    const read = async (cookie) => (await send(url, SETTINGS, { headers: { cookie } })).status;
    return { url, cluster, users, audited, signIn, save, read };
  }

  test('needs a session that it signed and that has not ended', async () => {
    const { signIn, read, users } = await start();
    const cookie = await signIn('bob');
    expect(await signIn('nobody')).toBeUndefined();
    expect(await read(undefined)).toBe(401);
    expect(await read(cookie.replace(/sig=.*/, 'sig=other'))).toBe(401);
    expect(await read(cookie)).toBe(200);
    expect([...users]).toEqual(['bob']);

    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 9 * 3600_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect(await read(cookie)).toBe(401);
  });

  test('lets editors change data, from its own pages', async () => {
    const { signIn, save, cluster, audited } = await start();
    const [alice, bob] = [await signIn('alice'), await signIn('bob')];
    expect(await save(bob, { data: { by: 'bob' } })).toBe(403);
    expect(await save(alice, { immutable: true })).toBe(403);
    expect(await save(alice, { data: { by: 'another site' } }, 'https://elsewhere.example')).toBe(403);
    expect(await save(alice, { data: { by: 'alice' } })).toBe(200);
    expect(cluster.get(settings).data).toEqual({ by: 'alice' });
    expect(audited.at(-1)).toMatchObject({ user: 'alice', paths: [['data', 'by']], outcome: 'accepted' });
  });

  test('reads the session of a WebSocket', async () => {
    const { url, signIn } = await start();
    const options = { origin: url, headers: { cookie: await signIn('bob') } };
    const socket = new WebSocket(`${url.replace('http', 'ws')}${CONFIGMAPS}?watch=1`, options);
    const [message] = await once(socket, 'message');
    expect(JSON.parse(message)).toMatchObject({ type: 'ADDED', object: settings });
  });
});

describe('mounting in Express', () => {
  const proxy = () =>
    createHostProxy({
      upstream: fetchUpstream(fakeCluster({ objects: [settings] }).fetch),
      actAs: 'host',
      authenticate: () => ({ user: 'alice' }),
      authorize: () => true,
      allowCreate: true,
      onError: () => {},
    });

  test('works under a mount path', async () => {
    const url = await listen(createServer(express().use('/k8s', proxy())));
    expect((await send(url, SETTINGS)).json).toMatchObject(settings);
  });

  test('after a body parser says what is wrong, and does not hang', async () => {
    const url = await listen(createServer(express().use(express.json(), proxy())));
    const answer = await send(url, CONFIGMAPS, { method: 'POST', headers: JSON_TYPE, body: settings });
    expect(answer.json).toMatchObject({
      code: 500,
      message: expect.stringContaining('before any body parser'),
    });
  });
});
