// @vitest-environment jsdom
import { app, configMap, configMaps, names, sent, settings, use } from './support/app.js';
import { signal } from '@angular/core';
import { TestBed } from '@angular/core/testing';
import { describe, expect, it, vi } from 'vitest';
import { injectCollection, provideKrm } from '../../src/angular/index.js';
import { fakeCluster } from '../../src/testing/index.js';

const inNamespace = (namespace) => ({ ...configMaps, namespace });

describe('injectCollection', () => {
  it('is idle without a scope, and follows the cluster with one', () => {
    const cluster = app();
    const scope = signal<any>(undefined);
    const maps = use(() => injectCollection(scope));
    expect([maps.status(), cluster.requests]).toEqual(['idle', []]);

    scope.set(configMaps);
    expect(maps.status()).toBe('loading');
    TestBed.tick();
    cluster.create(configMap('extra'));
    expect([maps.status(), maps.live(), names(maps.objects())]).toEqual([
      'ready',
      true,
      ['settings', 'extra'],
    ]);
  });

  it("gives one scope's objects as its store holds them, without a copy for each batch", () => {
    app();
    const maps = use(() => injectCollection(() => configMaps));
    expect(maps.objects()).toBe(maps.scopes()[0].store.snapshot.objects);
  });

  it('keeps one watch while a signal gives an equal scope 100 times', () => {
    const cluster = app({ lingerMs: 0 });
    const scope = signal(configMaps);
    const maps = use(() => injectCollection(scope));
    const before = maps.objects();
    for (let round = 0; round < 100; round++) {
      scope.set({ ...configMaps });
      expect(maps.objects()).toBe(before);
      TestBed.tick();
    }
    expect(cluster.requests.map(({ verb }) => verb)).toEqual(['list', 'watch']);
  });

  it("never shows one scope's objects under another", () => {
    app().create(configMap('other', {}, 'b'));
    const scope = signal(configMaps);
    const maps = use(() => injectCollection(scope));
    scope.set(inNamespace('b'));
    const seen = [];
    maps.objects$.subscribe((objects) => seen.push(names(objects)));
    expect(maps.objects()).toEqual([]);
    TestBed.tick();
    expect(seen).toEqual([['other']]);
  });

  it('shares a watch, ends it after its last user, and completes its Observables', () => {
    vi.useFakeTimers();
    const cluster = app();
    const [first, second] = [1, 2].map(() => use(() => injectCollection(() => configMaps)));
    const complete = vi.fn();
    first.state$.subscribe({ complete });
    first.destroy();
    vi.advanceTimersByTime(10_000);
    expect([cluster.openWatches, complete.mock.calls.length]).toEqual([1, 1]);
    second.destroy();
    vi.advanceTimersByTime(5000);
    expect(cluster.openWatches).toBe(0);
  });

  it('shows the namespaces that a person may see, and an error for the one that they may not', () => {
    const cluster = app({}, [], { authorize: ({ namespace }) => namespace !== 'c' });
    cluster.create(configMap('other', {}, 'b'));
    const maps = use(() => injectCollection(() => ['app', 'b', 'c'].map(inNamespace)));
    expect([maps.status(), maps.live(), names(maps.objects())]).toEqual([
      'ready',
      false,
      ['settings', 'other'],
    ]);
    expect(maps.errors().map(({ scope, error }) => [scope.namespace, error.code])).toEqual([
      ['c', 'FORBIDDEN'],
    ]);

    cluster.setAuthorization(undefined);
    maps.reconnect();
    expect([maps.live(), maps.errors(), sent(cluster, 'watch').length]).toEqual([true, [], 3]);
  });

  it('tells forbidden from empty and from failed', () => {
    app({}, [], { authorize: ({ namespace }) => namespace !== 'c' });
    const statusOf = (scope) => use(() => injectCollection(() => scope)).status();
    const scopes = [inNamespace('c'), inNamespace('default'), [], { version: 'v1', resource: 'gadgets' }];
    expect(scopes.map(statusOf)).toEqual(['forbidden', 'ready', 'ready', 'failed']);
  });

  it('keeps the watch of a scope that stays in the list', () => {
    const cluster = app({ lingerMs: 0 });
    const scopes = signal([configMaps]);
    use(() => injectCollection(scopes));
    scopes.set([configMaps, inNamespace('default')]);
    TestBed.tick();
    expect(sent(cluster, 'watch').map(({ namespace }) => namespace)).toEqual(['app', 'default']);
  });

  it('stays ready, with its rows, while the watch recovers', () => {
    vi.useFakeTimers();
    const cluster = app();
    const maps = use(() => injectCollection(() => configMaps));
    const seen = new Set();
    maps.state$.subscribe(({ status, objects }) => seen.add(`${status} ${objects.length}`));
    cluster.expireHistory();
    expect(maps.live()).toBe(false);
    vi.advanceTimersByTime(10_000);
    expect([maps.live(), sent(cluster, 'list').length > 1, [...seen]]).toEqual([true, true, ['ready 1']]);
  });

  it('blames the scope that the gateway cannot serve', () => {
    const { transport } = fakeCluster();
    TestBed.configureTestingModule({ providers: [provideKrm({ proxy: '', gateway: '/stream', transport })] });
    const secrets = { version: 'v1', resource: 'secrets', fieldSelector: 'type=Opaque' };
    const both = use(() => injectCollection(() => [configMaps, secrets]));
    expect(both.errors()).toMatchObject([{ scope: secrets, error: { code: 'SCOPE_INVALID' } }]);
  });

  it('reports a mistyped scope as a value, and recovers with the next one', () => {
    app();
    const namespace = signal('No Such');
    const maps = use(() => injectCollection(() => [settings, inNamespace(namespace())]));
    expect(maps.status()).toBe('failed');
    expect(maps.errors()).toMatchObject([
      { scope: { namespace: 'No Such' }, error: { code: 'SCOPE_INVALID' } },
    ]);
    namespace.set('app');
    TestBed.tick();
    expect(maps.status()).toBe('ready');
  });

  it.each([
    [[], /Add provideKrm/],
    [[provideKrm({})], /needs a proxy/],
    [[provideKrm({ proxy: '/k8s', identity: 'alice' as never })], /identity as a signal/],
  ])('names what is wrong with the providers (%#)', (providers, message) => {
    TestBed.configureTestingModule({ providers });
    expect(() => use(() => injectCollection(() => configMaps))).toThrow(message);
  });
});
