import { BehaviorSubject, EMPTY, Subject, map, mergeMap, share, take } from 'rxjs';
import { describe, expect, test, vi } from 'vitest';
import { LiveResourceStore, StorePool, byOwner, liveIndex, liveQuery, watchScopes } from '../../src/index.js';
import { coreOf } from '../../src/store/store-core.js';
import { deleted, manualSource, modified, snapshotOf, sourceOf } from '../support/manual-source.js';
import { objectAt, shortForm } from '../support/watch-wire.js';
import { marbles } from './support/scripted-watch.js';

const list = (objects) => objects.map(shortForm).join(' ');
const described = map(({ objects, total, synced }) => `${list(objects)} /${total}${synced ? '' : '?'}`);
const storeOver = (events$) =>
  new LiveResourceStore(sourceOf(events$.pipe(mergeMap((events: any) => [events].flat()))));

/** A synced store that is driven by hand. */
function storeOf(...objects) {
  const { source, send } = manualSource();
  const store = new LiveResourceStore(source);
  send(snapshotOf(...objects));
  return { store, send };
}

/** All that an Observable has given, with `|` for its end. */
function record(values$) {
  const heard = [];
  values$.subscribe({
    next: (value) => heard.push(value),
    error: (error) => heard.push(error),
    complete: () => heard.push('|'),
  });
  return heard;
}

describe('liveQuery', () => {
  test(
    'the first change after a pause comes at once, and later ones once for each batch',
    marbles((m) => {
      const events = { a: modified('a@1'), b: modified('b@2'), c: modified('c@3'), d: deleted('a') };
      const store = storeOver(m.cold('--abc--------d', events));
      const results = { 0: ' /0?', 1: 'a@1 /1?', 3: 'a@1 b@2 c@3 /3?', 2: 'b@2 c@3 /2?' };
      m.expect(liveQuery(store, { batchMs: 4 }).pipe(described)).toBeObservable('0-1---3------2', results);
    }),
  );

  test(
    'a change that does not match starts no pause, and one that is undone within a pause is not heard',
    marbles((m) => {
      const events = { x: modified('x@1'), a: modified('a@2'), b: modified('b@3'), d: deleted('b') };
      const store = storeOver(m.cold('-xabd', events));
      const result$ = liveQuery(store, { where: ({ metadata }) => metadata.name !== 'x', batchMs: 4 });
      m.expect(result$.pipe(described)).toBeObservable('0-1', { 0: ' /0?', 1: 'a@2 /1?' });
    }),
  );

  test(
    'nothing comes before the first query, and a new one is answered at once, even within a pause',
    marbles((m) => {
      const store = storeOver(m.cold('s--c', { s: snapshotOf('a@1', 'b@2'), c: modified('a@3') }));
      const query$ = m.cold('--p-qq', { p: { limit: 1 }, q: { offset: 1 } });
      const results = { a: 'a@1 /2', c: 'a@3 /2', b: 'b@2 /2' };
      m.expect(liveQuery(store, query$).pipe(described)).toBeObservable('--acb', results);
    }),
  );

  test(
    'closing the store delivers what was waiting and completes, although the query could still change',
    marbles((m) => {
      const store = storeOver(m.cold('-ab', { a: modified('a@1'), b: modified('b@2') }));
      m.cold('----x').subscribe(() => store.close());
      const results = { 0: ' /0?', 1: 'a@1 /1?', 2: 'a@1 b@2 /2?' };
      m.expect(liveQuery(store, m.cold('q', { q: {} })).pipe(described)).toBeObservable('01--(2|)', results);
    }),
  );

  test(
    'over changing scopes, it answers a new set at once, and its watches end with it',
    marbles((m) => {
      const watches = { a: m.cold('-x', { x: modified('x@1') }), b: m.cold('-y', { y: modified('y@2') }) };
      const scopes = (names) =>
        [...names].map((namespace) => ({ version: 'v1', resource: 'pods', namespace }));
      const scopes$ = m.cold('p-q--r', { p: scopes('a'), q: scopes('ab'), r: scopes('b') });
      const view$ = watchScopes((scope) => sourceOf(watches[scope.namespace], scope), scopes$);
      const results = { 0: ' /0?', x: 'x@1 /1?', y: 'y@2 /1?' };
      m.expect(liveQuery(view$).pipe(described), '^------!').toBeObservable('0x---y', results);
      m.expect(watches.a).toHaveSubscriptions('^----!');
      m.expect(watches.b).toHaveSubscriptions('--^----!');
    }),
  );

  test('a relist keeps the window until it is complete, and prunes in one step', () => {
    const { store, send } = storeOf('a@1', 'b@2', 'c@3', 'd@4');
    const result$ = liveQuery(store, { limit: 2, batchMs: 0 });
    const [heard, results] = [record(result$.pipe(described)), record(result$)];
    send(snapshotOf('d@4', 'a@1'));
    expect(heard).toEqual(['a@1 b@2 /4', 'a@1 b@2 /4?', 'a@1 d@4 /2']);
    expect(results[1].objects).toBe(results[0].objects);
    expect(results[2].objects[0]).toBe(store.get('uid-a'));
    expect([results[2], results[2].objects].every(Object.isFrozen)).toBe(true);
  });

  test('where and orderBy are asked once for each change, and not when the window moves', () => {
    const { store, send } = storeOf('a@1', 'b@2', 'c@3');
    const [where, orderBy] = [vi.fn(() => true), vi.fn(({ metadata }) => metadata.name)];
    const query$ = new BehaviorSubject<any>({ where, orderBy, descending: [true], limit: 1 });
    const heard = record(liveQuery(store, query$).pipe(described));
    query$.next({ where, orderBy, descending: [true], offset: 1 });
    send(modified('a@4'));
    expect(heard).toEqual(['c@3 /3', 'b@2 a@1 /3', 'b@2 a@4 /3']);
    expect([where.mock.calls.length, orderBy.mock.calls.length]).toEqual([4, 4]);
  });

  test('dates sort by time, and what is no number or no date comes last in both directions', () => {
    const { store } = storeOf('a@1', 'b@1', 'c@1', 'd@1', 'e@1');
    const keys = { a: NaN, b: new Date(20), c: new Date('never'), d: new Date(3), e: Infinity };
    const order = (descending) =>
      record(
        liveQuery(store, { orderBy: ({ metadata }) => keys[metadata.name], descending }).pipe(described),
      );
    expect([...order(false), ...order(true)]).toEqual(['d@1 b@1 e@1 a@1 c@1 /5', 'e@1 b@1 d@1 a@1 c@1 /5']);
  });

  test('an orderBy that answers differently each time loses no object', () => {
    const { store, send } = storeOf(...Array.from({ length: 200 }, (_, n) => `p${n}@1`));
    let clock = 0;
    const heard = record(liveQuery(store, { orderBy: () => clock++, batchMs: 0 }).pipe(described));
    send(snapshotOf('p7@2'));
    expect(heard.at(-1)).toBe('p7@2 /1');
  });

  test('a where that throws ends its own query, and harms neither the store nor another', () => {
    const { store, send } = storeOf();
    const listeners = coreOf(store).listeners.size;
    const broken = record(liveQuery(store, { where: (object: any) => object.status.phase }).pipe(described));
    const sound = record(liveQuery(store, { batchMs: 0 }).pipe(described));
    send(modified('a@1'), modified('b@2'));
    expect(broken).toEqual([' /0', expect.any(TypeError)]);
    expect(sound.at(-1)).toBe('a@1 b@2 /2');
    expect(coreOf(store).listeners.size).toBe(listeners + 1);
  });

  test('a subscriber may answer with a new query, and everybody hears the results in order', () => {
    const { store, send } = storeOf('a@1', 'b@2');
    const query$ = new BehaviorSubject({ offset: 1, batchMs: 0 });
    const result$ = liveQuery(store, query$).pipe(share());
    result$.subscribe(({ objects }) => objects.length === 0 && query$.next({ offset: 0, batchMs: 0 }));
    const heard = record(result$.pipe(described));
    send(deleted('b'));
    expect(heard).toEqual([' /1', 'a@1 /1']);
  });

  test('a subscriber may close the store, or start another query, in the middle of a change', () => {
    const { store, send } = storeOf('a@1', 'b@2');
    let inner;
    store.objectEvents$.pipe(take(1)).subscribe(() => (inner = record(liveQuery(store).pipe(described))));
    const result$ = liveQuery(store, { batchMs: 0 });
    result$.subscribe(({ total }) => total === 0 && store.close());
    const outer = record(result$.pipe(described));
    send(snapshotOf());
    expect(outer).toEqual(['a@1 b@2 /2', 'a@1 b@2 /2?', ' /0', '|']);
    expect(inner).toEqual([' /0', '|']);
  });

  test('it completes with the last of its stores, whose objects stay', () => {
    const [first, second] = [storeOf('a@1').store, storeOf('b@2').store];
    first.close();
    const heard = record(liveQuery([first, second, first]).pipe(described));
    expect(heard).toEqual(['a@1 b@2 /2']);
    second.close();
    expect(heard).toEqual(['a@1 b@2 /2', '|']);
    expect(record(liveQuery(first).pipe(described))).toEqual(['a@1 /1', '|']);
    expect(record(liveQuery([]).pipe(described))).toEqual([' /0', '|']);
    expect([record(liveQuery(EMPTY)), record(liveQuery(first, EMPTY))]).toEqual([['|'], ['|']]);
  });

  test("it uses a pool's store while subscribed, and leaves no listener behind", () => {
    const { source } = manualSource();
    const pool = new StorePool(() => source);
    const { store } = pool.acquire(source.scope);
    const listeners = coreOf(store).listeners.size;
    expect(record(liveQuery(pool.store$(source.scope)).pipe(take(1), described))).toEqual([' /0?', '|']);
    expect(coreOf(store).listeners.size).toBe(listeners);
    const heard = record(liveQuery(pool.store$(source.scope)).pipe(described));
    pool.close();
    expect(heard).toEqual([' /0?', '|']);
  });

  test.each([
    [null, /must be an object/],
    [() => true, /must be an object/],
    [{ orderby: () => 1 }, /Did you mean "orderBy"/],
    [{ orderBy: 'metadata.name' }, /orderBy must be a function/],
    [{ orderBy: (a, b) => a - b }, /does not compare two/],
    [{ where: { phase: 'Running' } }, /where must be a function/],
    [{ descending: 'desc' }, /descending must be/],
    [{ offset: -1 }, /offset must be a whole number/],
    [{ offset: 2.5 }, /offset must be a whole number/],
    [{ limit: '50' }, /limit must be a whole number/],
    [{ batchMs: NaN }, /batchMs must be/],
  ])(
    'the query %o throws at the call, or ends the query if an Observable brings it',
    (query: any, message) => {
      const { store } = storeOf();
      expect(() => liveQuery(store, query)).toThrow(message);
      expect(record(liveQuery(store, new BehaviorSubject(query)))[0].message).toMatch(message);
    },
  );

  test('a source or snapshots in place of a store, and a map as a sort key, are refused', () => {
    const { store } = storeOf('a@1');
    expect(() => liveQuery(manualSource().source as any)).toThrow(/Expected a LiveResourceStore/);
    expect(record(liveQuery(store.snapshot$ as any))[0].message).toMatch(/Expected a LiveResourceStore/);
    const [error] = record(liveQuery(store, { orderBy: ({ metadata }) => metadata as any }));
    expect(error).toMatchObject({ code: 'INVALID_ARGUMENT', message: expect.stringMatching(/orderBy must/) });
  });
});

describe('liveIndex', () => {
  const on = (short, node) => modified(short, { node });
  const byNode = (object) => object.node;

  test(
    'a group hears of its own changes only, once for each batch',
    marbles((m) => {
      const events = { a: on('a@1', 'x'), b: on('b@2', 'x'), c: on('c@3', 'x'), m: on('a@4', 'y') };
      const index = liveIndex(storeOver(m.cold('-cba-------m', events)), byNode, { batchMs: 4 });
      const groups = { 0: '', 1: 'c@3', 3: 'a@1 b@2 c@3', 2: 'b@2 c@3', a: 'a@4' };
      m.expect(index.get$('x').pipe(map(list))).toBeObservable('01---3-----2', groups);
      m.expect(index.get$('y').pipe(map(list))).toBeObservable('0----------a', groups);
    }),
  );

  test.each(['index', 'store'])(
    'closing the %s delivers what was waiting, and groups stay readable',
    (which) => {
      const { store, send } = storeOf();
      const index = liveIndex(store, byNode);
      const heard = record(index.get$('x').pipe(map(list)));
      send(on('a@1', 'x'), on('b@2', 'x'));
      ({ index, store })[which].close();
      send(on('c@3', 'x'));
      expect(heard).toEqual(['', 'a@1', 'a@1 b@2', '|']);
      expect(record(index.get$('x').pipe(map(list)))).toEqual(['a@1 b@2', '|']);
    },
  );

  test('close() lets go of an Observable of stores', () => {
    const stores$ = new Subject<LiveResourceStore[]>();
    const index = liveIndex(stores$, byNode);
    expect(stores$.observed).toBe(true);
    index.close();
    expect(stores$.observed).toBe(false);
  });

  test('subscribers of one group share its array, and one that leaves does not silence the other', () => {
    const { store, send } = storeOf();
    const group$ = liveIndex(store, byNode, { batchMs: 0 }).get$('x');
    const [leaves, stays] = [record(group$.pipe(take(2))), record(group$)];
    send(on('a@1', 'x'), deleted('a'));
    expect(stays.map(list)).toEqual(['', 'a@1', '']);
    expect(leaves[1]).toBe(stays[1]);
  });

  test('a keysOf that fails ends every group, present and future, and the store goes on', () => {
    const { store, send } = storeOf();
    const index = liveIndex(store, byNode);
    const heard = record(index.get$('x'));
    send(on('a@1', 7), on('b@2', 'x'));
    expect(heard).toEqual([[], expect.objectContaining({ code: 'INVALID_ARGUMENT' })]);
    expect(record(index.get$('y'))).toEqual([heard[1]]);
    expect(list(store.snapshot.objects)).toBe('a@1 b@2');
  });

  test('byOwner gives the UID of each owner', () => {
    const object: any = objectAt('a@1');
    expect(byOwner(object)).toEqual([]);
    object.metadata.ownerReferences = [{ uid: 'one' }, { uid: 'two' }];
    expect(byOwner(object)).toEqual(['one', 'two']);
  });

  test('misuse throws at the call', () => {
    const { store } = storeOf();
    expect(() => liveIndex(store, 'node' as any)).toThrow(/keysOf must be a function/);
    expect(() => liveIndex(store, byNode, { batchMS: 0 } as any)).toThrow(/Did you mean "batchMs"/);
    expect(() => liveIndex(store, byNode).get$(objectAt('a@1') as any)).toThrow(/must be text/);
  });
});
