import { describe, expect, test } from 'vitest';
import { isAtLeast, isOlder } from '../../src/api/kubernetes/version.js';
import { LiveResourceStore, nativeCollectionURL, nativeObjectURL, nativeSource } from '../../src/index.js';

const pods = { version: 'v1', resource: 'pods' };
const roles = { group: 'rbac.authorization.k8s.io', version: 'v1', resource: 'clusterroles' };

describe('URLs', () => {
  test.each([
    ['/k8s', pods, '/k8s/api/v1/pods'],
    ['/k8s/', { ...pods, namespace: 'app' }, '/k8s/api/v1/namespaces/app/pods'],
    ['', { ...pods, group: '', namespace: '', name: '', labelSelector: '' }, '/api/v1/pods'],
    ['https://example.com', roles, 'https://example.com/apis/rbac.authorization.k8s.io/v1/clusterroles'],
    ['/', { ...pods, labelSelector: 'a in (b),c&d#' }, '/api/v1/pods?labelSelector=a%20in%20(b)%2Cc%26d%23'],
  ])('the collection at %j for %j', (proxy, scope, url) => {
    expect(nativeCollectionURL(proxy, scope)).toBe(url);
  });

  test('a name becomes a field selector, and cannot add a condition to it', () => {
    const url = nativeCollectionURL('http://localhost', { ...roles, name: 'a,b=c\\', fieldSelector: 'x=y' });
    expect(new URL(url).searchParams.get('fieldSelector')).toBe('metadata.name=a\\,b\\=c\\\\,x=y');
  });

  test('the URL of an object has its encoded name and no selectors', () => {
    expect(nativeObjectURL('/k8s', { ...roles, name: 'system:a b?#', labelSelector: 'a=b' })).toBe(
      '/k8s/apis/rbac.authorization.k8s.io/v1/clusterroles/system%3Aa%20b%3F%23',
    );
    expect(() => nativeObjectURL('/k8s', roles)).toThrow(/scope.name is needed/);
  });

  test.each(['/k8s?token=1', '/k8s#top', undefined])('the proxy %j is refused', (proxy) => {
    expect(() => nativeCollectionURL(proxy, pods)).toThrow(/proxy must be a URL or path/);
  });
});

describe('scopes', () => {
  test.each([
    ['resource', 'Pod', /not a Kind/],
    ['resource', 'pods/exec', /lowercase plural/],
    ['resource', undefined, /lowercase plural/],
    ['version', 'apps/v1', /without its group/],
    ['group', 'apps/v1', /without its version/],
    ['namespace', '..', /namespace name/],
    ['namespace', 'app\n', /namespace name/],
    ['namespace', ' app', /namespace name/],
    ['namespace', null, /namespace name/],
    ['name', '..', /object name/],
    ['name', 'a/b', /object name/],
    ['name', 'a%2Fb', /object name/],
    ['labelSelector', { app: 'web' }, /text, such as "app=web"/],
    ['labelSelector', 'half of a pair \ud83d', /must be text/],
  ])('%s: %j is refused', (field, value, message) => {
    const make = () => nativeSource({ proxy: '/k8s', scope: { ...pods, [field]: value } });
    expect(make).toThrow(message);
    expect(make).toThrow(
      expect.objectContaining({ code: 'SCOPE_INVALID', message: expect.stringContaining(`scope.${field}`) }),
    );
  });

  test('a source keeps a copy of its scope', () => {
    const scope = { ...pods, namespace: 'a' };
    const source = nativeSource({ proxy: '/k8s', scope });
    scope.namespace = 'b';
    expect(source.scope.namespace).toBe('a');
  });
});

describe('options', () => {
  test.each([
    [{ pageSize: 0 }, /pageSize/],
    [{ maxRetries: -1 }, /maxRetries/],
    [{ maxRetries: '3' }, /maxRetries/],
    [{ backoff: { initialMs: 0 } }, /backoff.initialMs/],
    [{ backoff: { maxMs: Infinity } }, /backoff.maxMs/],
  ])('%j is refused at the call', (options: any, message) => {
    expect(() => nativeSource({ proxy: '/k8s', scope: pods, ...options })).toThrow(message);
  });

  test('a store refuses what is not a source, and a batchMs that no timer takes', () => {
    expect(() => new LiveResourceStore({ proxy: '/k8s', scope: pods } as any)).toThrow(/Expected a source/);
    const source = nativeSource({ proxy: '/k8s', scope: pods });
    expect(() => new LiveResourceStore(source, { batchMs: NaN })).toThrow(/batchMs/);
  });
});

describe('versions', () => {
  test.each([
    ['9', '10'],
    ['10', '11'],
    ['9007199254740992', '9007199254740993'],
  ])('%s is older than %s', (a, b) => {
    expect([isOlder(a, b), isOlder(b, a), isAtLeast(b, a), isAtLeast(a, b)]).toEqual([
      true,
      false,
      true,
      false,
    ]);
  });

  test.each([
    ['a', 'b'],
    ['9', '1e3'],
    ['9', '010'],
    ['0', '1'],
    ['', '1'],
    ['1', '2\n'],
  ])('%j and %j have no order, and each equals only itself', (a, b) => {
    expect([isOlder(a, b), isOlder(b, a), isAtLeast(a, b), isAtLeast(b, a)]).toEqual(Array(4).fill(false));
    expect(isAtLeast(a, a)).toBe(true);
  });
});
