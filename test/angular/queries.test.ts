// @vitest-environment jsdom
import { app, configMap, configMaps, names, use, web } from './support/app.js';
import { signal } from '@angular/core';
import { TestBed } from '@angular/core/testing';
import { of } from 'rxjs';
import { describe, expect, it, vi } from 'vitest';
import { injectCan, injectCollection, injectQuery, provideKrm } from '../../src/angular/index.js';

describe('injectQuery', () => {
  const query = (asked, scope: any = () => configMaps) =>
    use(() => injectQuery(injectCollection<any>(scope), asked));

  it('follows the objects and the window, and sorts only once', () => {
    const cluster = app();
    for (const name of ['a', 'b', 'c']) cluster.create(configMap(name));
    const orderBy = vi.fn((map) => map.metadata.name);
    const offset = signal(0);
    const rows = query(() => ({ orderBy, descending: true, offset: offset(), limit: 2 }));
    expect([names(rows.objects()), rows.total(), rows.synced()]).toEqual([['settings', 'c'], 4, true]);
    orderBy.mockClear();
    offset.set(2);
    TestBed.tick();
    expect([names(rows.objects()), orderBy.mock.calls.length]).toEqual([['b', 'a'], 0]);
    cluster.create(configMap('z'));
    expect([names(rows.objects()), rows.total()]).toEqual([['c', 'b'], 5]);
  });

  it('never shows the rows of another scope or identity', () => {
    const [identity, namespace] = [signal<string | null>('alice'), signal('app')];
    app({ identity }).create(configMap('other', {}, 'shop'));
    const rows = query(undefined, () => ({ ...configMaps, namespace: namespace() }));
    namespace.set('shop');
    expect([rows.objects(), rows.synced()]).toEqual([[], false]);
    TestBed.tick();
    expect(names(rows.objects())).toEqual(['other']);
    identity.set(null);
    expect([rows.objects(), rows.total()]).toEqual([[], 0]);
  });

  it('throws for a bad query, and goes on with the next', () => {
    app();
    const asked = signal<any>({ orderby: (map) => map.metadata.name });
    const rows = query(asked);
    expect(rows.objects).toThrow(/Did you mean "orderBy"/);
    asked.set({ where: (map) => map.spec.missing });
    TestBed.tick();
    expect(rows.total).toThrow(TypeError);
    asked.set({});
    TestBed.tick();
    expect(rows.total()).toBe(1);
  });
});

describe('injectCan', () => {
  /** Alice may do everything, and others may only get. */
  function reviews(identity, options = {}) {
    const asked = [];
    const transport = ({ url, body }) => {
      const attributes = JSON.parse(body).spec.resourceAttributes;
      asked.push({ url, ...attributes });
      const allowed = identity() === 'alice' || attributes.verb === 'get';
      return of({ status: 201, headers: {} }, JSON.stringify({ status: { allowed } }));
    };
    TestBed.configureTestingModule({
      providers: [provideKrm({ proxy: '/k8s', gateway: '/stream', identity, transport, ...options })],
    });
    return asked;
  }

  it('asks again for another question or identity, and offers nothing meanwhile', () => {
    const [identity, verb] = [signal('alice'), signal('patch')];
    const asked = reviews(identity);
    const may = use(() => injectCan(() => ({ ...web, verb: verb(), subresource: 'scale' })));
    expect([may(), asked]).toMatchObject([true, [{ ...web, verb: 'patch', subresource: 'scale' }]]);
    identity.set('bob');
    expect([may(), may.answer()]).toEqual([false, undefined]);
    TestBed.tick();
    expect([may(), may.answer()]).toEqual([false, { type: 'denied' }]);
    verb.set('get');
    TestBed.tick();
    expect([may(), asked.length]).toEqual([true, 3]);
  });

  it('asks the proxy about a scope that is watched through the gateway', () => {
    const asked = reviews(signal('bob'));
    const may = use(() => injectCan(() => ({ version: 'v1', resource: 'secrets', verb: 'patch' })));
    expect([may(), asked[0].url]).toEqual([false, expect.stringMatching(/^\/k8s\/apis\/authorization/)]);
  });

  it('offers the action when nobody can be asked', () => {
    reviews(signal('bob'), { proxy: undefined });
    const may = use(() => injectCan(() => ({ ...web, verb: 'patch' })));
    expect([may(), may.answer().type]).toEqual([true, 'unknown']);
  });

  it('refuses a misspelt key', () => {
    reviews(signal('alice'));
    const may = TestBed.runInInjectionContext(() =>
      injectCan(() => ({ ...web, verb: 'patch', subResource: 'scale' })),
    );
    expect(may).toThrow(/Did you mean "subresource"/);
  });
});
