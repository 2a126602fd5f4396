import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseRoute, upstreamPath } from '../../src/host/proxy/route.js';
import { nativeCollectionURL, nativeObjectURL } from '../../src/index.js';
import { onlyInNode } from './support/handlers.js';
import { CONFIGMAPS, PATCH, SETTINGS, proxyRig, send } from './support/loopback.js';

describe('what is forwarded', () => {
  test.each([
    '/api/v1/pods',
    '/api/v1/namespaces',
    '/api/v1/namespaces/app',
    '/api/v1/namespaces/app/configmaps?labelSelector=a%3Db&limit=500&continue=x%2By',
    '/api/v1/namespaces/app/configmaps?limit=1&resourceVersion=9&resourceVersionMatch=NotOlderThan',
    '/apis/apps/v1/namespaces/app/deployments/web',
    '/apis/rbac.authorization.k8s.io/v1/clusterroles/system%3Anode',
    '/apis/example.io/v1/namespaces/app/secrets/custom',
    '/version',
    '/api',
    '/api/v1',
    '/apis?timeout=32s',
    '/apis/apps',
    '/apis/apps/v1',
    '/openapi/v2',
    '/openapi/v3',
    '/openapi/v3/api/v1',
    '/openapi/v3/apis/apps/v1?hash=AB12',
  ])('GET %s', async (path) => {
    const host = await proxyRig();
    expect((await host.get(`/k8s${path}`)).status).toBe(200);
    expect(host.seen.map(({ url }) => url)).toEqual([path]);
  });

  test.each([
    ...['exec', 'attach', 'portforward', 'proxy', 'proxy/x/y', 'log', 'status'].map((subresource) => [
      `/api/v1/namespaces/app/pods/web/${subresource}`,
      403,
    ]),
    ['/api/v1/namespaces/app/serviceaccounts/default/token', 403],
    ['/api/v1/nodes/one/proxy', 403],
    ['/api/v1/namespaces/app/finalize', 403],
    ['/api/v1/namespaces/app/status', 403],
    ['/api/v1/watch/secrets', 403],
    ['/api/v1/%77atch/secrets', 403],
    ['/api/v1/proxy/nodes', 403],
    ['/api/v1/secrets', 403],
    ['/api/v1/namespaces/app/%73ecrets/db', 403],
    ['/api/v1/namespaces/app/Secrets/db', 400],
    ['/api/v1/namespaces/app/pods/web%2Fexec', 400],
    ['/api/v1/namespaces/app/pods/web%252Fexec', 400],
    ['/api/v1/namespaces/app%2Fsecrets%2Fdb/configmaps', 400],
    ['/api/v1/namespaces//secrets', 400],
    ['/apis//v1/secrets', 400],
    ['/api/v1/pods/', 400],
    ['/api/v1/pods/%E0%A4', 400],
    ['/api/v1/pods?watch=0&watch=1', 400],
    ['/api/v1/pods?labelSelector=a&label%53elector=b', 400],
    ['/api/v1/pods?watch=yes', 400],
    ['/api/v1/pods?watch=1&timeoutSeconds=-1', 400],
    ['/api/v1/pods?constructor=1', 400],
    ['/api/v1/namespaces/app/pods/web?watch=1', 400],
    ['/metrics', 404],
    ['/logs/kube-apiserver.log', 404],
    ['', 404],
  ])('GET %s is refused with %i', expectRefusal);

  onlyInNode.test.each([
    ['/api/v1/namespaces/app/configmaps/..', 400],
    ['/api/v1/namespaces/app/configmaps/%2e%2e', 400],
    ['/api/v1/namespaces/app/configmaps/../secrets', 403],
    ['/api/v1/namespaces/../secrets', 400],
    ['/apis/../api/v1', 400],
    ['/openapi/v3/../../metrics', 404],
  ])('GET %s is refused with %i', expectRefusal);

  async function expectRefusal(path, code) {
    const host = await proxyRig();
    const answer = await host.get(`/k8s${path}`);
    expect(answer.status).toBe(code);
    expect(answer.json).toMatchObject({ kind: 'Status', apiVersion: 'v1', status: 'Failure', code });
    expect(host.seen).toEqual([]);
  }

  test('PUT, collection writes and other methods are refused, whatever is switched on', async () => {
    const host = await proxyRig({ allowCreate: true, allowDelete: true, allowJsonPatch: true });
    const answers = [
      await host.put(SETTINGS, PATCH),
      await host.delete(CONFIGMAPS, { preconditions: { uid: 'u1' } }),
      await host.delete(`${CONFIGMAPS}?fieldSelector=metadata.name%3Da`, { preconditions: { uid: 'u1' } }),
      await host.patch(CONFIGMAPS, PATCH),
      await host.post(SETTINGS, {}),
      await host.post('/k8s/apis', {}),
      await send(host.url, SETTINGS, { method: 'OPTIONS' }),
    ];
    expect(answers.map(({ status }) => status)).toEqual(answers.map(() => 405));
    expect(host.seen).toEqual([]);
  });

  test('only listed resources pass, and no wildcard covers Secrets', async () => {
    const statuses = async (resources) => {
      const host = await proxyRig({ resources });
      const paths = ['api/v1/configmaps', 'api/v1/secrets', 'apis/apps/v1/deployments'];
      return Promise.all(paths.map(async (path) => (await host.get(`/k8s/${path}`)).status));
    };
    expect(await statuses([])).toEqual([403, 403, 403]);
    expect(await statuses([{ resource: 'secrets' }, { resource: 'deployments' }])).toEqual([403, 200, 403]);
    expect(await statuses([{ resource: '*' }])).toEqual([200, 403, 403]);
    expect(await statuses([{ group: 'apps', resource: '*' }])).toEqual([403, 403, 200]);
    expect(await statuses([{ group: '*', resource: 'secrets' }])).toEqual([403, 403, 403]);
  });

  test('a write to a Secret is refused like a read', async () => {
    const host = await proxyRig();
    expect((await host.patch('/k8s/api/v1/namespaces/app/secrets/db', PATCH)).status).toBe(403);
    expect(host.seen).toEqual([]);
  });

  test('discovery can be switched off', async () => {
    const host = await proxyRig({ allowDiscovery: false });
    expect((await host.get('/k8s/openapi/v3')).status).toBe(403);
  });

  test('the proxy serves at its path and nowhere else', async () => {
    const host = await proxyRig({ path: '/cluster/one/' });
    expect((await host.get('/cluster/one/api/v1/pods')).status).toBe(200);
    expect((await host.get('/cluster/oneapi/v1/pods')).status).toBe(404);
    expect((await host.get('/k8s/api/v1/pods')).status).toBe(404);
  });
});

describe('the scope that is authorised is the scope that is forwarded', () => {
  const routeOf = (url) => {
    const [path, query] = url.split('?');
    return parseRoute('GET', { path, query: new URLSearchParams(query) }) as any;
  };
  const label = fc.constantFrom('app', 'a.b', 'namespaces', 'v1', 'apis');
  const name = fc
    .string({ minLength: 1, unit: fc.constantFrom(...'a:\\,= ?#&.é') })
    .filter((n) => !/^\.\.?$/.test(n));
  const scopes = fc.record(
    {
      group: label,
      version: label,
      resource: label,
      namespace: label.filter((text) => !text.includes('.')),
      name,
      labelSelector: fc.string({ minLength: 1 }),
      fieldSelector: fc.constantFrom('status.phase=Running', 'metadata.name!=a,b=c'),
    },
    { requiredKeys: ['version', 'resource'] },
  );

  test("for every scope's list and object URL", () => {
    fc.assert(
      fc.property(scopes, (scope) => {
        const list = nativeCollectionURL('', scope);
        expect(routeOf(list).scope).toEqual(scope);
        expect(upstreamPath(routeOf(list))).toBe(list);
        if (!scope.name) return;
        const { labelSelector, fieldSelector, ...address } = scope;
        expect(routeOf(nativeObjectURL('', scope))).toEqual({ verb: 'get', scope: address, query: {} });
      }),
      { numRuns: 1000 },
    );
  });

  test('for any path that is accepted at all', () => {
    const pieces = [
      'namespaces',
      'pods',
      'secrets',
      'a',
      '..',
      '.',
      '',
      '%2F',
      '%2e',
      'a%3Fb',
      '%61',
      'a;b',
      'a\\b',
    ];
    let accepted = 0;
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 5 }), (segments) => {
        let route;
        try {
          route = routeOf(`/api/v1/${segments.join('/')}`);
        } catch (error) {
          return void expect([400, 403]).toContain(error.httpStatus);
        }
        accepted++;
        const { namespace, resource, name } = route.scope;
        const normalised = new URL(upstreamPath(route), 'http://cluster.invalid').pathname;
        const expected = ['', 'api', 'v1', namespace && 'namespaces', namespace, resource, name];
        expect(decodeURIComponent(normalised).split('/')).toEqual(
          expected.filter((part) => part !== undefined),
        );
      }),
      { numRuns: 3000 },
    );
    expect(accepted).toBeGreaterThan(50);
  });
});
