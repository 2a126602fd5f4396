import fc from 'fast-check';
import { BehaviorSubject } from 'rxjs';
import { expect, test } from 'vitest';
import { LiveResourceStore, StorePool, liveIndex, liveQuery, watchScopes } from '../../src/index.js';
import { Ranking } from '../../src/store/queries/ranking.js';
import { manualSource, reset, synced } from '../support/manual-source.js';

const STORES = [0, 1, 2];
const KEYS = [undefined, null, false, true, -1, 1, 2, 10, '', '10', '2', 'B', 'a'];

// What an object holds follows from its number and version, as it does on a server.
const objectOf = (id, version) => ({
  apiVersion: 'v1',
  kind: 'Thing',
  metadata: { uid: `u${id}`, name: `n${id % 5}`, namespace: `s${id % 2}`, resourceVersion: `${version}` },
  first: KEYS[(id * 7 + version) % KEYS.length],
  second: (id + version) % 3,
});

const id = fc.nat(11);
const version = fc.integer({ min: 1, max: 12 });
const streamEvent = fc.oneof(
  { weight: 8, arbitrary: fc.tuple(id, version).map(([id, version]) => ({ type: 'modified', id, version })) },
  { weight: 2, arbitrary: id.map((id) => ({ type: 'deleted', identity: { uid: `u${id}` } })) },
  fc.constantFrom(reset, synced),
);
const wheres = [undefined, (object) => object.second, (object) => typeof object.first !== 'string'];
const orders = [undefined, (object) => object.first, (object) => [object.second, object.first]];
const query = fc.record({
  where: fc.constantFrom(...wheres),
  orderBy: fc.constantFrom(...orders),
  descending: fc.constantFrom(undefined, true, [true], [false, true]),
  offset: fc.constantFrom(undefined, 1, 4),
  limit: fc.constantFrom(undefined, 0, 3),
  batchMs: fc.constant(0),
});
const steps = fc.array(
  fc.oneof(
    { weight: 10, arbitrary: fc.record({ to: fc.constantFrom(...STORES), event: streamEvent }) },
    fc.record({ use: fc.shuffledSubarray(STORES) }),
    fc.record({ query }),
  ),
  { maxLength: 80, size: 'max' },
);

const scopeOf = (n) => ({ version: 'v1', resource: 'things', namespace: `s${n}` });

/** Three stores, and the means to play a step on them. */
function world() {
  const sources = STORES.map((n) => manualSource(scopeOf(n)));
  const pool = new StorePool(({ namespace }) => sources[namespace.slice(1)].source, { batchMs: 0 });
  const all = STORES.map((n) => pool.acquire(scopeOf(n)).store);
  const stores$ = new BehaviorSubject<LiveResourceStore[]>(all);
  const query$ = new BehaviorSubject<any>({ batchMs: 0 });
  const play = ({ to, event, use, query }: any) => {
    if (use) stores$.next(use.map((n) => all[n]));
    else if (query) query$.next(query);
    else sources[to].send(event.version ? { ...event, object: objectOf(event.id, event.version) } : event);
  };
  return { pool, stores$, query$, play };
}

function mergedFromScratch(stores) {
  const byUid = new Map();
  for (const object of stores.flatMap((store) => store.snapshot.objects)) {
    const held = byUid.get(object.metadata.uid);
    if (!held || +held.metadata.resourceVersion < +object.metadata.resourceVersion)
      byUid.set(object.metadata.uid, object);
  }
  return [...byUid.values()];
}

// Stable sorts, from the least significant key to the most, with the keys' order written out.
const ASCENDING = [-1, 0, 1, 2, 10, '', '10', '2', 'B', 'a', 'n0', 'n1', 'n2', 'n3', 'n4', 's0', 's1'];
function sortedFromScratch(objects, { orderBy, descending }: any = {}) {
  const name = ({ metadata }) => `${metadata.namespace}/${metadata.name}/${metadata.uid}`;
  const keysOf = orderBy ?? (({ metadata }) => [metadata.namespace, metadata.name]);
  const sorted = objects.toSorted((a, b) => (name(a) < name(b) ? -1 : 1));
  for (const n of [1, 0]) {
    const rank = (object) => {
      const key = [keysOf(object)].flat()[n];
      if (key === undefined || key === null) return 99;
      const place = ASCENDING.indexOf(typeof key === 'boolean' ? +key : key);
      return descending === true || descending?.[n] ? -place : place;
    };
    sorted.sort((a, b) => rank(a) - rank(b));
  }
  return sorted;
}

const short = (objects) =>
  objects.map(({ metadata }) => `${metadata.uid}@${metadata.resourceVersion}`).join();

test('a live query gives what filtering and sorting from scratch does, and speaks only of changes', () => {
  fc.assert(
    fc.property(steps, (steps) => {
      const { pool, stores$, query$, play } = world();
      const results = [];
      liveQuery(stores$, query$).subscribe((result) => results.push(result));
      for (const step of steps) {
        const [before, count] = [results.at(-1), results.length];
        play(step);
        const { where = () => true, offset = 0, limit = Infinity } = query$.value;
        const matches = sortedFromScratch(mergedFromScratch(stores$.value).filter(where), query$.value);
        const describe = ({ objects, total, synced }) => `${short(objects)} of ${total}, ${synced}`;
        const expected = describe({
          objects: matches.slice(offset, offset + limit),
          total: matches.length,
          synced: stores$.value.every((store) => store.snapshot.synced),
        });
        const after = results.at(-1);
        expect(describe(after)).toBe(expected);
        expect(results.length - count).toBe(expected === describe(before) ? 0 : 1);
        expect(after.objects === before.objects).toBe(short(after.objects) === short(before.objects));
      }
      pool.close();
    }),
  );
});

test('a live index gives what grouping from scratch does, and speaks only of changes', () => {
  const keysOf = ({ first, second }: any) => [`${second}`, second ? `${first}` : undefined];
  const keys = ['0', '1', '2', 'a', 'null'];
  fc.assert(
    fc.property(steps, (steps) => {
      const { pool, stores$, play } = world();
      const index = liveIndex(stores$, keysOf, { batchMs: 0 });
      const heard = keys.map(() => []);
      const expected = keys.map(() => []);
      steps.forEach((step, at) => {
        play(step);
        const objects = sortedFromScratch(mergedFromScratch(stores$.value));
        keys.forEach((key, n) => {
          // Each group gets its subscriber at another time.
          if (at < n * 5) return;
          if (at === n * 5) index.get$(key).subscribe((group) => heard[n].push(short(group)));
          const group = short(objects.filter((object) => keysOf(object).includes(key)));
          if (group !== expected[n].at(-1)) expected[n].push(group);
        });
      });
      expect(heard).toEqual(expected);
      pool.close();
    }),
  );
});

test('merged scopes give what merging from scratch does, and leave earlier views as they were', () => {
  fc.assert(
    fc.property(steps, (steps) => {
      const { pool, stores$, play } = world();
      const scopes$ = new BehaviorSubject([]);
      stores$.subscribe((stores) => scopes$.next(stores.map(({ scope }) => scope)));
      let view;
      const subscription = watchScopes(pool, scopes$, { batchMs: 0 }).subscribe((next) => (view = next));
      const pairs = steps.map((step) => (play(step), [view.objects, mergedFromScratch(stores$.value)]));
      for (const [objects, expected] of pairs) {
        expect(short(objects)).toBe(short(expected));
        expect(objects.every((object, n) => object === expected[n])).toBe(true);
      }
      subscription.unsubscribe();
      pool.close();
    }),
  );
});

test('every window on a long ranking is that of a sorted array, whatever was read and changed before', () => {
  const step = fc.record({
    from: fc.nat(1500),
    count: fc.nat(400),
    stride: fc.constantFrom(1, 1, 7, 1499),
    adding: fc.boolean(),
    start: fc.nat(600),
    length: fc.constantFrom(0, 1, 50, Infinity),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 25, size: 'max' }), (steps) => {
      const ranking = new Ranking<any>((a, b) => a.value - b.value);
      const items = new Map();
      for (const { from, count, stride, adding, start, length } of steps) {
        for (let n = 0; n < count; n++) {
          const value = (from + n * stride) % 1500;
          if (adding === items.has(value)) continue;
          if (adding) ranking.add(items.set(value, { value, index: 0 }).get(value));
          else ranking.delete(items.get(value));
          if (!adding) items.delete(value);
        }
        const found = ranking.slice(start, start + length).map(({ value }) => value);
        const sorted = Int32Array.from(items.keys()).sort();
        expect(found.join()).toBe(sorted.slice(start, start + length).join());
      }
    }),
  );
});

test.each([
  ['ascending', (n) => n],
  ['descending', (n) => -n],
  ['scattered', (n) => (n * 7919) % 20_000],
])('a ranking finds the first 50 of 20,000 %s items without sorting the rest', (_, valueOf) => {
  let comparisons = 0;
  const ranking = new Ranking<any>((a, b) => (comparisons++, a.value - b.value));
  const items = Array.from({ length: 20_000 }, (_, n) => ({ value: valueOf(n), index: 0 }));
  for (const item of items) ranking.add(item);
  ranking.slice(0, 50);
  expect(comparisons).toBeLessThan(4 * items.length);

  comparisons = 0;
  const changing = items.filter((_, n) => n % 20 === 0);
  for (const item of changing) {
    ranking.delete(item);
    ranking.add(item);
    ranking.slice(0, 50);
  }
  expect(comparisons / changing.length).toBeLessThan(20);
});
