import { NEVER, map, mergeMap, switchMap } from 'rxjs';
import { expect, test, vi } from 'vitest';
import { StorePool, gatewaySource } from '../../src/index.js';
import { poolEntryOf } from '../../src/store/pool/pool-entry.js';
import { CONFIGMAPS, connection, manualSource, snapshotOf, sourceOf } from '../support/manual-source.js';
import { describeSnapshot } from '../support/watch-wire.js';
import { marbles } from './support/scripted-watch.js';

const SNAPSHOTS = { c: '(connecting)', l: 'a@5 (live)' };

/** A pool that lingers for 5 ms, over a watch whose subscriptions can be asserted. */
function poolOver(m, diagram = '--s') {
  const watch$ = m.cold(diagram, { s: snapshotOf('a@5'), t: [connection('terminal', { error: {} })] });
  const pool = new StorePool((scope) => sourceOf(watch$.pipe(mergeMap((events: any) => events)), scope), {
    lingerMs: 5,
    batchMs: 1,
  });
  const view$ = pool.snapshot$(CONFIGMAPS).pipe(map(describeSnapshot));
  const at = (frame, work) => m.scheduler.schedule(work, frame);
  return { pool, watch$, view$, at };
}

test(
  'users of equal scopes share one watch, which lingers after the last of them',
  marbles((m) => {
    const { watch$, view$ } = poolOver(m);
    m.expect(view$, '^-----!').toBeObservable('c-cl', SNAPSHOTS);
    m.expect(view$, '----^---!').toBeObservable('----l', SNAPSHOTS);
    m.expect(watch$).toHaveSubscriptions('^------------!');
  }),
);

test(
  'a user who comes while the store lingers gets its objects at once, and a later one gets a new store',
  marbles((m) => {
    const { watch$, view$ } = poolOver(m);
    m.expect(view$, '^!').toBeObservable('c', SNAPSHOTS);
    m.expect(view$, '-----^!').toBeObservable('-----l', SNAPSHOTS);
    m.expect(view$, '------------^!').toBeObservable('------------c', SNAPSHOTS);
    m.expect(watch$).toHaveSubscriptions(['^----------!', '------------^-----!']);
  }),
);

test(
  'an equal scope emitted 100 times makes one watch',
  marbles((m) => {
    const { pool, watch$ } = poolOver(m);
    const stores = new Set();
    const scopes$ = m.cold('a'.repeat(100)).pipe(map(() => ({ ...CONFIGMAPS, group: '' })));
    scopes$.pipe(switchMap((scope) => pool.store$(scope))).subscribe((store) => stores.add(store));
    m.expect(watch$).toHaveSubscriptions('^');
    m.flush();
    expect(stores.size).toBe(1);
  }),
);

test(
  'a store stays while it has unsaved edits, and lingers from when they are gone',
  marbles((m) => {
    const { pool, watch$, at } = poolOver(m);
    const { store, release } = pool.acquire(CONFIGMAPS);
    poolEntryOf(store).unsaved = true;
    release();
    at(60_000, () => (poolEntryOf(store).unsaved = false));
    m.expect(watch$).toHaveSubscriptions('^ 60004ms !');
  }),
);

test(
  'a terminal store that only its drafts kept open tries again for the next user, but not for each one',
  marbles((m) => {
    const { pool, watch$, at } = poolOver(m, '-t|');
    const { store, release } = pool.acquire(CONFIGMAPS);
    poolEntryOf(store).unsaved = true;
    release();
    for (const frame of [3, 10, 14]) at(frame, () => pool.acquire(CONFIGMAPS).release());
    m.expect(watch$).toHaveSubscriptions(['^-!', '----------^-!']);
  }),
);

test(
  'closing the pool ends used, lingering and unsaved stores at once, and leaves no timer',
  marbles((m) => {
    const { pool, watch$, at } = poolOver(m, '');
    pool.acquire({ ...CONFIGMAPS, namespace: 'lingering' }).release();
    poolEntryOf(pool.acquire({ ...CONFIGMAPS, namespace: 'unsaved' }).store).unsaved = true;
    at(3, () => pool.close());
    m.expect(pool.snapshot$(CONFIGMAPS).pipe(map(describeSnapshot))).toBeObservable('c--(x|)', {
      c: '(connecting)',
      x: '(closed)',
    });
    m.expect(watch$).toHaveSubscriptions(['^--!', '^--!', '^--!']);
    m.flush();
    expect(m.scheduler.now()).toBe(3);
  }),
);

function manualPool() {
  return new StorePool((scope) => manualSource(scope).source);
}

test.each(['group', 'version', 'resource', 'namespace', 'name', 'labelSelector', 'fieldSelector'])(
  'scopes that differ in %s get stores of their own',
  (field) => {
    const pool = manualPool();
    const other = pool.acquire({ ...CONFIGMAPS, [field]: 'other' }).store;
    expect(other).not.toBe(pool.acquire(CONFIGMAPS).store);
    expect(other.scope[field]).toBe('other');
    pool.close();
  },
);

test(
  'releasing twice does not end the use of another',
  marbles((m) => {
    const { pool, watch$ } = poolOver(m);
    const { release } = pool.acquire(CONFIGMAPS);
    pool.acquire(CONFIGMAPS);
    release();
    release();
    m.expect(watch$).toHaveSubscriptions('^');
  }),
);

test('a store that a user closed is replaced, even for a subscriber who hears of it first', () => {
  const pool = manualPool();
  const { store } = pool.acquire(CONFIGMAPS);
  let next;
  store.connection$.subscribe(({ status }) => status === 'closed' && (next = pool.acquire(CONFIGMAPS).store));
  store.close();
  expect(next.connection.status).toBe('connecting');
  expect(pool.acquire(CONFIGMAPS).store).toBe(next);
  pool.close();
});

test('a pool of gateway sources shares streams in the same way', () => {
  const transport = vi.fn(() => NEVER);
  const pool = new StorePool((scope) => gatewaySource({ url: '/resource-stream/v1', scope, transport }));
  expect(pool.acquire(CONFIGMAPS).store).toBe(pool.acquire({ ...CONFIGMAPS }).store);
  expect(transport).toHaveBeenCalledOnce();
  pool.close();
});

test('a closed pool refuses acquire, and its Observables complete', () => {
  const pool = manualPool();
  const store$ = pool.store$(CONFIGMAPS);
  pool.close();
  expect(() => pool.acquire(CONFIGMAPS)).toThrow(/pool is closed/);
  const seen = [];
  store$.subscribe({ next: () => seen.push('store'), complete: () => seen.push('complete') });
  expect(seen).toEqual(['complete']);
});

test('misuse of a pool throws at the call', () => {
  expect(() => new StorePool(manualSource().source as any)).toThrow(/function that makes a source/);
  expect(() => new StorePool(() => manualSource().source, { lingerMs: -1 })).toThrow(/lingerMs/);
  expect(() => manualPool().snapshot$({ version: 'v1', resource: 'Pod' })).toThrow(/not a Kind/);
});
