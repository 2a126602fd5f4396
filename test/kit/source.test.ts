import { describe, expect, it } from 'vitest';
import { LiveResourceStore, nativeSource } from '../../src/index.js';
import { fakeCluster } from '../../src/testing/index.js';
import { configMap, inVirtualTime, scope } from './support.js';

const verbs = (cluster) => cluster.requests.map(({ verb }) => verb);

describe('a store on a fake source', () => {
  it('is live at once without latency, and follows other writers', () => {
    const cluster = fakeCluster({ objects: [configMap('a')] });
    const store = new LiveResourceStore(cluster.source(scope));
    expect(store.connection.status).toBe('live');
    const b = cluster.create(configMap('b'));
    cluster.patch(b, { data: { colour: 'blue' } });
    cluster.delete({ ...scope, name: 'a' });
    expect(store.snapshot.objects).toEqual(cluster.list(scope));
    expect(store.snapshot.objects).toMatchObject([{ data: { colour: 'blue' } }]);
    store.close();
    expect(cluster.openWatches).toBe(0);
  });

  it('stays live through renewals, and leaves no timer after close', () => {
    const cluster = fakeCluster({ objects: [configMap('a')], latencyMs: 20 });
    const states = [];
    const end = inVirtualTime(({ at }) => {
      const store = new LiveResourceStore(cluster.source(scope));
      store.connection$.subscribe(({ status }) => states.push(status));
      at(120_000, () => store.close());
    });
    expect(states).toEqual(['connecting', 'syncing', 'live', 'closed']);
    expect(verbs(cluster)).toEqual(['list', 'watch', 'watch', 'watch']);
    expect(end).toBe(120_000);
  });

  it.each([
    ['a network error', (cluster) => cluster.dropWatches(), 1],
    ['a clean end', (cluster) => cluster.dropWatches('end'), 1],
    ['a cut frame', (cluster) => cluster.dropWatches('cut'), 1],
    ['a stall', (cluster) => cluster.stallWatches(), 1],
    ['expired history', (cluster) => cluster.expireHistory(), 2],
  ])('catches up after %s', (_, harm, lists) => {
    const cluster = fakeCluster({ objects: [configMap('a'), configMap('b')] });
    inVirtualTime(({ at }) => {
      const store = new LiveResourceStore(cluster.source(scope));
      at(5000, () => {
        harm(cluster);
        cluster.delete(configMap('a'));
        expect(store.snapshot.objects).toHaveLength(2);
      });
      at(90_000, () => {
        expect(store.snapshot.objects).toEqual(cluster.list(scope));
        store.close();
      });
    });
    expect(cluster.requests.filter(({ query }) => query.limit === '500')).toHaveLength(lists);
  });

  it('lists 10,000 objects in pages', () => {
    const objects = Array.from({ length: 10_000 }, (_, index) => configMap(`c${index}`));
    const cluster = fakeCluster({ objects });
    const store = new LiveResourceStore(cluster.source(scope));
    expect(store.snapshot.objects).toHaveLength(10_000);
    expect(cluster.requests).toHaveLength(21);
    store.close();
  });

  it('works through fetch, under any origin and base path', async () => {
    const cluster = fakeCluster({ objects: [configMap('a')] });
    const proxy = 'https://console.example/api/v1/clusters/one';
    const store = new LiveResourceStore(nativeSource({ proxy, scope, fetch: cluster.fetch }));
    await expect.poll(() => store.connection.status, { timeout: 60_000 }).toBe('live');
    cluster.create(configMap('b'));
    await expect.poll(() => store.snapshot.objects, { timeout: 60_000 }).toEqual(cluster.list(scope));
    store.close();
    expect(cluster.openWatches).toBe(0);
  });
});
