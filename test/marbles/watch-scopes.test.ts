import { BehaviorSubject, map, mergeMap } from 'rxjs';
import { expect, test } from 'vitest';
import { StorePool, watchScopes } from '../../src/index.js';
import { connection, manualSource, modified, snapshotOf, sourceOf } from '../support/manual-source.js';
import { describeState, shortForm } from '../support/watch-wire.js';
import { marbles } from './support/scripted-watch.js';

const inNamespaces = (names) =>
  [...names].map((namespace) => ({ version: 'v1', resource: 'configmaps', namespace }));

const forbidden = connection('terminal', { error: { code: 'FORBIDDEN' } });

/** A source for each namespace, driven by hand, and the latest view of those given. */
function manualView(scopes, through = (sourceFor) => sourceFor) {
  const sources = {};
  const sourceFor = (scope) => (sources[scope.namespace] ??= manualSource(scope)).source;
  const views = [];
  const state = { completed: false };
  const subscription = watchScopes(through(sourceFor), scopes, { batchMs: 0 }).subscribe({
    next: (view) => views.push(view),
    complete: () => (state.completed = true),
  });
  const objects = () => views.at(-1).objects.map(shortForm);
  return { sources: sources as any, views, objects, subscription, state };
}

test('a forbidden namespace neither empties nor holds up the rest, and differs from an empty one', () => {
  const { sources, views, objects } = manualView(inNamespaces('abcd'));
  sources.b.send(snapshotOf('y@2'));
  expect(objects()).toEqual(['y@2']);
  sources.c.send(forbidden);
  sources.a.send(snapshotOf('x@1'));
  expect(views.at(-1)).toMatchObject({ synced: false, settled: false });

  sources.d.send(snapshotOf());
  expect(objects()).toEqual(['x@1', 'y@2']);
  expect(views.at(-1)).toMatchObject({ synced: false, settled: true });
  expect(views.at(-1).scopes.map((part) => [part.scope.namespace, describeState(part.connection)])).toEqual([
    ['a', 'live'],
    ['b', 'live'],
    ['c', 'terminal: FORBIDDEN'],
    ['d', 'live'],
  ]);
});

test('one scope can be reconnected through its store', () => {
  const { sources, views } = manualView(inNamespaces('ab'));
  sources.a.send(snapshotOf('x@1'));
  sources.b.send(forbidden);
  views.at(-1).scopes[1].store.reconnect();
  sources.b.send(snapshotOf('y@2'));
  expect(views.at(-1).synced).toBe(true);
  expect([sources.a.watches.started, sources.b.watches.started]).toEqual([1, 2]);
});

test('an object in two scopes appears once, at its newest, and a repeated scope counts once', () => {
  const { sources, views, objects } = manualView(inNamespaces('aba'));
  sources.a.send(snapshotOf('x@9', 'y@12'));
  sources.b.send(snapshotOf('x@10', 'y@11'));
  expect(objects()).toEqual(['x@10', 'y@12']);
  expect(views.at(-1).scopes).toHaveLength(2);
});

test('the objects keep their identity when only a connection changes', () => {
  const { sources, views } = manualView(inNamespaces('ab'));
  sources.a.send(snapshotOf('x@1'));
  const before = views.at(-1);
  sources.b.send(forbidden);
  expect(views.at(-1)).not.toBe(before);
  expect(views.at(-1).objects).toBe(before.objects);
});

test('no scopes make an empty view that is synced', () => {
  expect(manualView([]).views).toEqual([{ objects: [], synced: true, settled: true, scopes: [] }]);
});

test('without a pool, unsubscribing closes every watch at once', () => {
  const { sources, subscription } = manualView(inNamespaces('ab'));
  subscription.unsubscribe();
  expect([sources.a.watches, sources.b.watches]).toEqual(Array(2).fill({ started: 1, open: 0 }));
});

test("with a pool, the stores are the pool's, and the view completes when it closes", () => {
  let pool;
  const scopes$ = new BehaviorSubject(inNamespaces('ab'));
  const { views, state } = manualView(scopes$, (sourceFor) => (pool = new StorePool(sourceFor)));
  expect(views[0].scopes[0].store).toBe(pool.acquire(inNamespaces('a')[0]).store);
  pool.close();
  expect(views.at(-1).scopes.map((part) => part.connection.status)).toEqual(['closed', 'closed']);
  expect(state.completed).toBe(true);
});

test('a bad scope or a source in place of a factory throws at the call', () => {
  const { source } = manualSource();
  expect(() => watchScopes(() => source, [{ version: 'v1', resource: 'Pod' }])).toThrow(/not a Kind/);
  expect(() => watchScopes(() => source, inNamespaces('a')[0] as any)).toThrow(/array of scopes/);
  expect(() => watchScopes(source as any, [])).toThrow(/function that makes a source/);
});

const sourcesOver = (watches) => (scope) =>
  sourceOf(watches[scope.namespace].pipe(mergeMap((events: any) => [events].flat())), scope);

const names = map(({ objects }) => objects.map(shortForm).join(' '));

test(
  'a scope that stays in a changing list keeps its watch',
  marbles((m) => {
    const watches = { a: m.cold(''), b: m.cold(''), c: m.cold('') };
    const lists = { x: inNamespaces('ab'), y: inNamespaces('ab'), z: inNamespaces('bc') };
    const view$ = watchScopes(sourcesOver(watches), m.cold('x-y-z', lists), { batchMs: 1 });
    const namespaces = map(({ scopes }) => scopes.map(({ scope }) => scope.namespace).join(''));
    m.expect(view$.pipe(namespaces), '^-------!').toBeObservable('x---z', { x: 'ab', z: 'bc' });
    m.expect(watches.a).toHaveSubscriptions('^---!');
    m.expect(watches.b).toHaveSubscriptions('^-------!');
    m.expect(watches.c).toHaveSubscriptions('----^---!');
  }),
);

test(
  'the view emits at most once for each batch, however many scopes change',
  marbles((m) => {
    const watches = {
      a: m.cold('------x', { x: modified('x@1') }),
      b: m.cold('-------y', { y: modified('y@2') }),
      c: m.cold('--------z', { z: modified('z@3') }),
    };
    const view$ = watchScopes(sourcesOver(watches), inNamespaces('abc'), { batchMs: 4 }).pipe(names);
    m.expect(view$, '^ 20ms !').toBeObservable('e-----x---z', { e: '', x: 'x@1', z: 'x@1 y@2 z@3' });
  }),
);
