import net from 'node:net';
import express from 'express';
import { describe, expect, test, vi } from 'vitest';
import { createGateway } from '../../src/host/index.js';
import { onlyInNode } from '../host/support/handlers.js';
import { gatewayAt, listen, startGateway, until } from './support/host.js';
import { objectAt } from './support/objects.js';
import { scriptedCluster } from './support/scripted-cluster.js';

const scope = { version: 'v1', resource: 'secrets', namespace: 'app' };
const QUERY = 'version=v1&resource=secrets&namespace=app';
const refusal = (code, message = /./) => [
  { seq: 1, type: 'error', code, message: expect.stringMatching(message), terminal: true },
];

async function setUp(options = {}) {
  const cluster = await scriptedCluster([objectAt('a@1', { data: { key: 'eA==' } })]);
  return { cluster, gateway: await startGateway({ upstream: cluster.upstream, ...options }) };
}

test('the wire format', async () => {
  const { cluster, gateway } = await setUp();
  const stream = await (await gateway.stream(scope)).reaches('synced');
  cluster.send('BOOKMARK', { metadata: { resourceVersion: '11' } });
  cluster.send('MODIFIED', objectAt('a@12'));
  cluster.send('DELETED', objectAt('a@13'));
  await stream.reaches('deleted a');

  expect(stream.response.headers).toMatchObject({
    'content-type': 'text/event-stream',
    'x-krm-stream-protocol': '1',
    'cache-control': 'no-store, no-cache, no-transform',
    'x-accel-buffering': 'no',
  });
  expect(stream.text).toMatch(/^(data: \{.*\}\n\n)+$/);
  expect(stream.events()).toStrictEqual([
    { seq: 1, type: 'reset', target: '', scope: { target: '', ...scope }, projection: 'krm-full/v1' },
    { seq: 2, type: 'added', object: objectAt('a@1'), redacted: [{ path: '/data/key', rev: 1 }] },
    { seq: 3, type: 'synced' },
    { seq: 4, type: 'modified', object: objectAt('a@12'), redacted: [] },
    {
      seq: 5,
      type: 'deleted',
      identity: { uid: 'a', apiVersion: 'v1', kind: 'Secret', name: 'a', namespace: 'app' },
    },
  ]);
});

describe('scope policy', () => {
  const resources = [
    { resource: 'secrets', version: 'v1' },
    { resource: 'nodes', clusterScoped: true },
    { resource: 'pods', allNamespaces: true, labelSelectors: true },
  ];

  test.each([
    ...['server', 'APIServer', 'api-server', 'URL', 'endpoint', 'kubeconfig', 'Token'].map((name) => [
      `${QUERY}&${name}=x`,
      /only the host/,
    ]),
    ['resource=secrets', /version/],
    ['version=v1&resource=Secret', /lowercase plural/],
    ['version=v1&resource=watch&namespace=app', /not a resource/],
    [`${QUERY}&namespace=other`, /more than once/],
    ['version=v1&resource=secrets&namespace=a.b', /no dots/],
    [`version=v1&resource=secrets&namespace=${'a'.repeat(64)}`, /63 characters/],
    [`${QUERY}&name=..`, /name/],
    [`${QUERY}&name=a%2Fb`, /name/],
    [`${QUERY}&fieldSelector=a%3Db`, /fieldSelector/],
    [`${QUERY}&target=constructor`, /no such target/],
    [`${QUERY}&group=example.com`, /does not serve/],
    ['version=v2&resource=secrets&namespace=app', /does not serve/],
    ['version=v1&resource=secrets', /one namespace at a time/],
    [`${QUERY}&labelSelector=a`, /no label selector/],
    ['version=v1&resource=nodes&namespace=app', /no namespace/],
  ])('refuses %s', async (query, message: RegExp) => {
    const { cluster, gateway } = await setUp({ resources });
    const stream = await gateway.stream(query);
    expect([stream.response.statusCode, await stream.ends()]).toEqual([
      200,
      refusal('SCOPE_INVALID', message),
    ]);
    expect(cluster.requests).toEqual([]);
    expect(gateway.events).toEqual([{ type: 'stream-refused', code: 'SCOPE_INVALID' }]);
  });

  test.each([
    [`version=v1&resource=pods&namespace=${'a'.repeat(63)}`, `/api/v1/namespaces/${'a'.repeat(63)}/pods`, {}],
    ['version=v1&resource=nodes&future=1', '/api/v1/nodes', {}],
    ['version=v1&resource=pods&labelSelector=a+in+(b)', '/api/v1/pods', { labelSelector: 'a in (b)' }],
    [
      `${QUERY}&name=system:a,b`,
      '/api/v1/namespaces/app/secrets',
      { fieldSelector: 'metadata.name=system:a\\,b' },
    ],
  ])('serves %s', async (query, path, selectors) => {
    const { cluster, gateway } = await setUp({ resources });
    await (await gateway.stream(query)).reaches('synced');
    const [list] = cluster.requests;
    expect([list.path, Object.fromEntries(list.query)]).toEqual([path, { ...selectors, limit: '500' }]);
  });

  test('each target has its own cluster and its own shared watch', async () => {
    const [eu, us] = [await scriptedCluster([objectAt('eu@1')]), await scriptedCluster([objectAt('us@1')])];
    const gateway = await startGateway({
      targets: { eu: eu.upstream, us: us.upstream },
      sharedWatches: true,
    });
    for (const target of ['eu', 'us']) {
      const stream = await (await gateway.stream({ ...scope, target })).reaches('synced');
      expect(stream.events()).toMatchObject([
        { target, scope: { target } },
        { object: { metadata: { name: target } } },
        {},
      ]);
    }
    expect(await (await gateway.stream(scope)).ends()).toEqual(
      refusal('SCOPE_INVALID', /target is required/),
    );
  });

  test('a target may be a function, which is called when that target is first asked for', async () => {
    const { upstream } = await scriptedCluster([objectAt('eu@1')]);
    const targets = { eu: vi.fn(async () => upstream), us: vi.fn() };
    const gateway = await startGateway({ targets });
    await (await gateway.stream({ ...scope, target: 'eu' })).reaches('added eu@1');
    expect([targets.eu.mock.calls.length, targets.us.mock.calls.length]).toEqual([1, 0]);
  });

  test('the host picks the projection, and two projections share nothing', async () => {
    const projection = ({ identity }) => (identity.user === 'admin' ? 'krm-raw/v1' : 'krm-full/v1');
    const { gateway } = await setUp({ projection, sharedWatches: true });
    const raw = { ...scope, projection: 'krm-raw/v1' };
    expect((await (await gateway.stream(raw, 'admin')).reaches('synced')).text).toContain('eA==');
    expect((await (await gateway.stream(scope)).reaches('synced')).text).not.toContain('eA==');
    expect(await (await gateway.stream(raw)).ends()).toEqual(refusal('FORBIDDEN', /krm-full/));
  });

  test.each([
    [{ authenticate: undefined }, /authenticate/],
    [{ authorize: undefined }, /authorize/],
    [{ resources: undefined }, /resources is required/],
    [{ resources: [{ resource: 'Secret' }] }, /lowercase plural/],
    [{ resources: [{ resource: 'pods' }, { resource: 'pods', version: 'v1' }] }, /more than once/],
    [{ resources: [{ resource: 'pods', redact: ['/metadata/labels/a'], labelSelectors: true }] }, /guess/],
    [{ resources: [{ resource: 'pods', redacted: ['/spec'] }] }, /unknown field "redacted"/],
    [{ resources: [{ resource: 'pods', allNamespaces: 'false' }] }, /allNamespaces must be true or false/],
    [{ resources: ['pods'] }, /resources must list objects/],
    [{ upstream: undefined }, /upstream or targets/],
    [{ projection: 'full' }, /projection must be/],
    [{ recheckMs: 0 }, /recheckMs/],
    [{ redact: ['/data'] }, /redact belongs in an entry of resources/],
    [{ projections: 'krm-spec/v1' }, /Did you mean "projection"/],
    [{ recheckMS: 1000 }, /Did you mean "recheckMs"/],
    [{ resources: undefined, resource: [{ resource: 'pods' }] }, /Did you mean "resources"/],
    [{ targets: { eu: 'https://eu.example' } }, /upstream or targets/],
  ])('does not start with %j', async (options, message) => {
    await expect(setUp(options)).rejects.toThrow(message);
  });
});

describe('access', () => {
  const fail = () => Promise.reject(new Error('private detail'));

  test.each([
    ['nobody signed in', { authenticate: () => undefined }, 'UNAUTHENTICATED', true],
    ['a system user', { authenticate: () => ({ user: 'system:admin' }) }, 'FORBIDDEN', true],
    ['a policy against watch', { authorize: ({ verb }) => verb !== 'watch' }, 'FORBIDDEN', true],
    ['a failing authenticate', { authenticate: fail }, 'INTERNAL', false],
    ['a failing authorize', { authorize: fail }, 'INTERNAL', false],
    ['a misspelt projection', { projection: () => 'krm-ful/v1' }, 'INTERNAL', false],
  ])('%s reaches no cluster', async (_, options, code, terminal) => {
    const { cluster, gateway } = await setUp(options);
    const stream = await gateway.stream(scope);
    expect(await stream.ends()).toMatchObject([{ code, terminal }]);
    expect(stream.text).not.toContain('private detail');
    expect(cluster.requests).toEqual([]);
  });

  test('a watch of its own runs as the person, with their latest token', async () => {
    let token = 'first';
    const authenticate = vi.fn(() => ({ user: 'alice', token }));
    const { cluster, gateway } = await setUp({ actAs: 'token', authenticate, recheckMs: 10 });
    await (await gateway.stream(scope)).reaches('synced');
    token = 'second';
    authenticate.mockClear();
    await until(() => expect(authenticate.mock.calls.length).toBeGreaterThan(1));
    cluster.dropWatches();
    await until(() => expect(cluster.sent('watch')).toHaveLength(2));
    expect(cluster.sent('watch').map(({ headers }) => headers.authorization)).toEqual([
      'Bearer first',
      'Bearer second',
    ]);
  });

  test('a shared watch runs as the service, after a review of list and watch with groups and name', async () => {
    const authenticate = () => ({ user: 'alice', groups: ['editors'] });
    const { cluster, gateway } = await setUp({ sharedWatches: true, authenticate });
    await (await gateway.stream({ ...scope, name: 'a' })).reaches('synced');
    const specs = cluster.sent('review').map(({ body }) => JSON.parse(body).spec);
    expect(specs).toHaveLength(2);
    for (const verb of ['list', 'watch']) {
      const resourceAttributes = { ...scope, group: '', name: 'a', verb };
      expect(specs).toContainEqual({
        user: 'alice',
        groups: ['editors', 'system:authenticated'],
        resourceAttributes,
      });
    }
    expect(cluster.requests.filter(({ headers }) => 'impersonate-user' in headers)).toEqual([]);
  });

  test.each([
    ['a denied watch', ({ body }) => [201, { status: { allowed: !body.includes('"watch"') } }], 'FORBIDDEN'],
    ['an empty answer', () => [201, {}], 'FORBIDDEN'],
    ['a failed review', () => [500, {}], 'UPSTREAM_UNAVAILABLE'],
    ['a service that may not review', () => [403, {}], 'INTERNAL'],
  ])('%s at a later check cuts the stream off', async (_, answer, code) => {
    const { cluster, gateway } = await setUp({ sharedWatches: true, recheckMs: 20 });
    const stream = await (await gateway.stream(scope)).reaches('synced');
    cluster.answer = answer;
    expect((await stream.ends()).at(-1)).toMatchObject({ code });
    await until(() => expect(cluster.watches.size).toBe(0));
  });

  test.each([
    ['a sign-out', undefined, 'UNAUTHENTICATED'],
    ['another user', { user: 'bob' }, 'UNAUTHENTICATED'],
    ['other groups', { user: 'alice', groups: ['viewers'] }, 'INTERNAL'],
    ['another projection', { user: 'alice', view: 'krm-spec/v1' }, 'INTERNAL'],
  ])('%s ends a stream at the next check', async (_, later, code) => {
    let identity: any = { user: 'alice' };
    const projection = (request) => request.identity.view ?? 'krm-full/v1';
    const { gateway } = await setUp({ authenticate: () => identity, projection, recheckMs: 20 });
    const stream = await (await gateway.stream(scope)).reaches('synced');
    identity = later;
    expect((await stream.ends()).at(-1)).toMatchObject({ code });
  });

  test('a store signs in again each time its session ends', async () => {
    let signedIn = false;
    const { gateway } = await setUp({ authenticate: () => signedIn && { user: 'alice' }, recheckMs: 20 });
    const reauthenticate = vi.fn(async () => (signedIn = true));
    const store = gateway.store(scope, 'alice', { reauthenticate });
    for (const renewals of [1, 2, 3]) {
      signedIn = false;
      await until(() =>
        expect([reauthenticate.mock.calls.length, store.connection.status]).toEqual([renewals, 'live']),
      );
    }
  });

  test('streams are capped for each user, and a closed one frees its place', async () => {
    const { gateway } = await setUp({ maxStreamsPerIdentity: 1 });
    const first = await (await gateway.stream(scope)).reaches('synced');
    expect(await (await gateway.stream(scope)).ends()).toMatchObject([
      { code: 'UPSTREAM_UNAVAILABLE', terminal: false, retryAfterMs: 5000 },
    ]);
    await (await gateway.stream(scope, 'bob')).reaches('synced');
    first.leave();
    await until(() => expect(gateway.count('stream-closed')).toBe(1));
    await (await gateway.stream(scope)).reaches('synced');
  });

  test('a client that leaves while it is being checked starts no watch and holds no place', async () => {
    let admit;
    const admitted = new Promise((resolve) => (admit = resolve));
    const { cluster, gateway } = await setUp({ authorize: () => admitted, maxStreamsPerIdentity: 1 });
    (await gateway.stream(scope)).leave();
    await until(() => expect(gateway.responses[0].destroyed).toBe(true));
    admit(true);
    await (await gateway.stream(scope)).reaches('synced');
    expect(cluster.sent('list')).toHaveLength(1);
  });

  onlyInNode.test(
    'a stream that is queued on a pipelined connection ends with it, and frees its place',
    async () => {
      const { cluster, gateway } = await setUp({ maxStreamsPerIdentity: 2 });
      const { port, pathname } = new URL(gateway.url);
      const socket = net.connect(Number(port), '127.0.0.1');
      socket.write(`GET ${pathname}?${QUERY} HTTP/1.1\r\nHost: a\r\nX-User: alice\r\n\r\n`.repeat(2));
      await until(() => expect(cluster.watches.size).toBe(2));
      socket.destroy();
      await until(() => expect([cluster.watches.size, gateway.count('stream-closed')]).toEqual([0, 2]));
      for (const stream of [await gateway.stream(scope), await gateway.stream(scope)])
        await stream.reaches('synced');
    },
  );
});

describe('the upstream watch', () => {
  test('resumes after a drop with no new snapshot', async () => {
    const { cluster, gateway } = await setUp();
    const stream = await (await gateway.stream(scope)).reaches('synced');
    cluster.dropWatches();
    await until(() => expect(cluster.sent('watch')).toHaveLength(2));
    cluster.send('ADDED', objectAt('b@11'));
    expect((await stream.reaches('added b@11')).summary()).toEqual([
      'reset',
      'added a@1',
      'synced',
      'added b@11',
    ]);
    expect(gateway.count('upstream-retrying')).toBe(1);
  });

  test.each([
    ['expired history', 'ERROR', { kind: 'Status', code: 410 }],
    ['a deletion without a UID', 'DELETED', { metadata: { name: 'a', resourceVersion: '11' } }],
    ['a metadata-only object', 'MODIFIED', objectAt('a@11', { kind: 'PartialObjectMetadata' })],
  ])('starts a snapshot on the same connection after %s', async (_, type, object) => {
    const { cluster, gateway } = await setUp();
    const stream = await (await gateway.stream(scope)).reaches('synced');
    cluster.items = [objectAt('b@12')];
    cluster.send(type, object);
    await until(() =>
      expect(stream.summary().slice(3)).toEqual(['error RESYNC_REQUIRED', 'reset', 'added b@12', 'synced']),
    );
    expect(gateway.count('resync')).toBe(1);
  });

  test.each([
    [401, false, { code: 'UNAUTHENTICATED', terminal: true }],
    [403, false, { code: 'FORBIDDEN', terminal: true }],
    [403, true, { code: 'INTERNAL', terminal: false, message: expect.stringContaining('service identity') }],
    [404, false, { code: 'SCOPE_INVALID', terminal: true }],
    [429, false, { code: 'UPSTREAM_UNAVAILABLE', terminal: false, retryAfterMs: 7000 }],
    [302, false, { code: 'UPSTREAM_UNAVAILABLE', terminal: false }],
  ])('reports an HTTP %i (shared: %s)', async (status, sharedWatches, expected) => {
    const { cluster, gateway } = await setUp({ sharedWatches });
    cluster.answer = ({ kind }) => (kind === 'review' ? undefined : [status, {}, { 'retry-after': '7' }]);
    expect(await (await gateway.stream(scope)).ends()).toMatchObject([expected]);
  });

  test('does not call a denial final just after the cluster was unreachable', async () => {
    const { cluster, gateway } = await setUp();
    for (const status of [302, 403]) {
      cluster.answer = () => [status, {}];
      expect(await (await gateway.stream(scope)).ends()).toMatchObject([{ code: 'UPSTREAM_UNAVAILABLE' }]);
    }
  });
});

test('a failing onEvent is reported and harms no stream', async () => {
  const { gateway } = await setUp({ onEvent: () => JSON.parse('?') });
  await (await gateway.stream(scope)).reaches('synced');
  expect(gateway.errors[0].cause).toBeInstanceOf(SyntaxError);
});

test('it mounts in Express, and leaves other paths alone', async () => {
  const { upstream } = await scriptedCluster();
  const gateway = createGateway({
    upstream,
    path: '/app/live',
    resources: 'any',
    actAs: 'host',
    authenticate: () => ({ user: 'alice' }),
    authorize: () => true,
  });
  const origin = await listen(
    express()
      .use('/app', gateway)
      .use((_, response) => response.send('page')),
  );
  await (await gatewayAt(`${origin}/app/live`).stream(scope)).reaches('synced');
  expect(await (await fetch(`${origin}/app/lively`)).text()).toBe('page');
  expect((await fetch(`${origin}/app/live/other`)).status).toBe(404);
  const posted = await fetch(`${origin}/app/live`, { method: 'POST' });
  expect([posted.status, posted.headers.get('allow')]).toEqual([405, 'GET']);
});
