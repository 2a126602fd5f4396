import { describe, expect, test } from 'vitest';
import { KrmError } from '../../src/index.js';
import { serverUpstream } from '../../src/host/index.js';
import { handlers } from './support/handlers.js';
import { CONFIGMAPS, PATCH, SETTINGS, proxyRig } from './support/loopback.js';

describe('starting', () => {
  const valid = {
    upstream: serverUpstream({ url: 'http://cluster.invalid' }),
    actAs: 'token',
    authenticate: () => null,
    authorize: () => false,
  };

  test.each([
    [{ authenticate: undefined }, /authenticate is required/],
    [{ authorize: undefined }, /authorize is required/],
    [{ actAs: undefined }, /actAs must be/],
    [{ upstream: Promise.resolve(valid.upstream) }, /upstream is required.*await/],
    [{ origins: ['https://app.example/'] }, /origins must be/],
    [{ origins: ['null'] }, /origins must be/],
    [{ origins: 'https://app.example' }, /origins must be/],
    [{ resources: ['configmaps'] }, /resources must list/],
    [{ resources: [{ resource: 'ConfigMap' }] }, /lowercase plurals/],
    [{ resources: null }, /resources must list/],
    [{ resources: [{ group: 'apps/v1', resource: 'deployments' }] }, /groups without a version/],
    [{ resources: [{ resource: 'databases', redact: ['/spec'] }] }, /unknown field "redact"/],
    [{ resources: [{ resource: 'pods', namespace: 'app' }] }, /unknown field "namespace"/],
    [{ allowDiscovery: 'false' }, /allowDiscovery must be true or false/],
    [{ audit: 'log' }, /audit must be a function/],
    [{ path: 'k8s' }, /path must start with a slash/],
    [{ maxStreamsPerIdentity: 0 }, /maxStreamsPerIdentity/],
    [{ maxWatchMs: Infinity }, /maxWatchMs/],
    [{ resource: [{ resource: 'pods' }] }, /Did you mean "resources"/],
    [{ allowdiscovery: false }, /Did you mean "allowDiscovery"/],
    [{ origin: ['https://app.example'] }, /Did you mean "origins"/],
    [{ authorize: undefined, authorise: () => true }, /Did you mean "authorize"/],
    [{ redact: ['/data'] }, /cannot redact/],
  ])('refuses %o', (change, message) => {
    expect(() => handlers.proxy({ ...valid, ...change })).toThrow(message);
  });

  test('takes a wider object, such as one that it shares with a gateway', () => {
    expect(handlers.proxy({ ...valid, editing: true, port: 3000 })).toBeTypeOf('function');
  });
});

describe('who a request is made as', () => {
  test('impersonation sends the host token and one header per group', async () => {
    const host = await proxyRig({ authenticate: () => ({ user: 'zoë@例.jp', groups: ['a, b', 'c'] }) });
    await host.get(SETTINGS);
    await host.patch(SETTINGS, PATCH);
    expect(host.seen).toHaveLength(2);
    for (const { headers, headersDistinct } of host.seen) {
      expect(headers.authorization).toBe('Bearer host-token');
      expect(Buffer.from(headers['impersonate-user'], 'latin1').toString()).toBe('zoë@例.jp');
      expect(headersDistinct['impersonate-group']).toEqual(['a, b', 'c']);
    }
  });

  test("token forwarding sends the person's token and nothing of the host's", async () => {
    const host = await proxyRig({ actAs: 'token', authenticate: async () => ({ user: 'a', token: 'mine' }) });
    await host.get(SETTINGS);
    expect(host.seen[0].headers.authorization).toBe('Bearer mine');
    expect(host.seen[0].headers['impersonate-user']).toBeUndefined();
  });

  test.each([undefined, '', 'two\r\nlines'])("the token %j never falls back to the host's", async (token) => {
    const host = await proxyRig({ actAs: 'token', authenticate: () => ({ user: 'alice', token }) });
    expect((await host.get(SETTINGS)).status).toBe(401);
    expect(host.seen).toEqual([]);
  });

  test("acting as the host sends the host's token alone", async () => {
    const host = await proxyRig({ actAs: 'host' });
    await host.get(SETTINGS);
    expect(host.seen[0].headers.authorization).toBe('Bearer host-token');
    expect(host.seen[0].headers['impersonate-user']).toBeUndefined();
  });

  test.each([
    [null, 401],
    [undefined, 401],
    [{}, 401],
    [{ user: '', groups: ['editors'] }, 401],
    [{ user: ' ' }, 403],
    [{ user: 7 }, 403],
    [{ user: 'system:admin' }, 403],
    [{ user: ' system:admin' }, 403],
    [{ user: 'alice\nbob' }, 403],
    [{ user: 'alice', groups: ['system:masters'] }, 403],
    [{ user: 'alice', groups: ['system:masters '] }, 403],
    [{ user: 'alice', groups: 'editors' }, 403],
  ])('the identity %j gets %i for reads, writes and discovery', async (identity, status) => {
    const host = await proxyRig({ authenticate: () => identity });
    const answers = [
      await host.get(SETTINGS),
      await host.patch(SETTINGS, PATCH),
      await host.get('/k8s/apis'),
    ];
    for (const answer of answers) expect(answer.json).toMatchObject({ kind: 'Status', code: status });
    expect(host.seen).toEqual([]);
  });

  test('system identities pass when the host says so', async () => {
    const authenticate = () => ({ user: 'system:admin', groups: ['system:masters'] });
    const host = await proxyRig({ authenticate, allowSystemIdentities: true });
    expect((await host.get(SETTINGS)).status).toBe(200);
  });
});

describe('the policy', () => {
  test('sees the identity, verb, scope and paths', async () => {
    const host = await proxyRig();
    await host.get(`${CONFIGMAPS}?labelSelector=app%3Dweb`);
    await host.patch(SETTINGS, { ...PATCH, spec: { list: [1], gone: null } });
    const identity = { user: 'alice', groups: ['editors'] };
    const scope = { version: 'v1', resource: 'configmaps', namespace: 'app' };
    const paths = [
      ['data', 'colour'],
      ['spec', 'list'],
      ['spec', 'gone'],
    ];
    expect(host.asked).toEqual([
      { identity, verb: 'list', scope: { ...scope, labelSelector: 'app=web' }, paths: [] },
      { identity, verb: 'patch', scope: { ...scope, name: 'settings' }, paths },
    ]);
  });

  test.each([false, undefined, 'yes', 1, {}])('refuses when it answers %j', async (answer) => {
    const host = await proxyRig({ authorize: async () => answer });
    expect((await host.get(SETTINGS)).json).toMatchObject({ code: 403, reason: 'Forbidden' });
    expect((await host.patch(SETTINGS, PATCH)).status).toBe(403);
    expect(host.seen).toEqual([]);
  });

  test('cannot change what is forwarded', async () => {
    const host = await proxyRig({ authorize: ({ scope }) => Boolean((scope.resource = 'secrets')) });
    await host.get(SETTINGS);
    expect(host.seen[0].url).toBe('/api/v1/namespaces/app/configmaps/settings');
  });

  test.each(['authenticate', 'authorize'])(
    'a failing %s fails closed and tells only the log',
    async (name) => {
      const cause = new KrmError('INTERNAL', 'the database password is hunter2');
      const host = await proxyRig({ [name]: () => Promise.reject(cause) });
      const answer = await host.get(SETTINGS);
      expect(answer.status).toBe(500);
      expect(answer.text).not.toContain('hunter2');
      expect(host.errors.map((error) => error.cause)).toEqual([cause]);
      expect(host.seen).toEqual([]);
    },
  );
});
