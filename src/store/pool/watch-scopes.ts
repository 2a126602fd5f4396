import {
  type MonoTypeOperatorFunction,
  type Observable,
  asyncScheduler,
  combineLatest,
  connect,
  defer,
  distinctUntilChanged,
  finalize,
  identity,
  isObservable,
  map,
  merge,
  of,
  switchMap,
  takeLast,
  takeUntil,
  takeWhile,
  throttleTime,
} from 'rxjs';
import { KrmError } from '../../api/error.js';
import type { KrmObject, Resource } from '../../api/kubernetes/object.js';
import { scopeKey } from '../../api/kubernetes/scope-key.js';
import { type Scope, checkScope } from '../../api/kubernetes/scope.js';
import { equal } from '../../json/equal.js';
import { type StoreOptions, checkStoreOptions } from '../live-resource-store.js';
import { type MergedSnapshot, type ScopeSnapshot, mergeSnapshots } from './merged-snapshot.js';
import { type SourceFactory, StorePool, checkSourceFactory } from './store-pool.js';

/**
 * Several scopes as one view. Each has a watch and a status of its own, so one that fails neither empties nor holds
 * up the rest.
 *
 * @param from A pool, whose stores are shared and linger, or a source factory, whose stores close on unsubscribe.
 * Edit through a pool, or the drafts end with the view.
 * @param scopes An array, or an Observable of arrays. A scope that stays in the array keeps its watch. A malformed
 * scope throws at the call, or errors the view if an Observable brought it.
 * @param options `batchMs` is the least time between two emissions. It comes on top of each store's own.
 *
 * @example
 * ```ts
 * import { nativeSource, watchScopes } from 'krm-rx';
 *
 * const scopes = ['shop', 'billing'].map((namespace) => ({ version: 'v1', resource: 'pods', namespace }));
 *
 * watchScopes((scope) => nativeSource({ proxy: '/k8s', scope }), scopes).subscribe(({ objects, settled }) => {
 *   console.log(settled ? `${objects.length} Pods` : 'Loading…');
 * });
 * ```
 */
export function watchScopes<T extends Resource = KrmObject>(
  from: StorePool<T> | StorePool | SourceFactory<T>,
  scopes: readonly Scope[] | Observable<readonly Scope[]>,
  options: StoreOptions = {},
): Observable<MergedSnapshot<T>> {
  const { batchMs } = checkStoreOptions(options);
  const scopes$ = isObservable(scopes) ? scopes.pipe(map(distinctScopes)) : of(distinctScopes(scopes));

  const viewThrough = (pool: StorePool<Resource>): Observable<MergedSnapshot<T>> =>
    scopes$.pipe(
      distinctUntilChanged((a, b) => equal(a.map(scopeKey), b.map(scopeKey))),
      switchMap((list) => snapshotsOf<T>(pool, list).pipe(batchMs ? inBatches(batchMs) : identity)),
      takeWhile((parts) => !pool.closed || parts.some((part) => part.connection.status !== 'closed'), true),
      mergeSnapshots(),
    );

  if (isPool(from)) return viewThrough(from);
  checkSourceFactory(from);
  return defer(() => {
    const pool = new StorePool<Resource>(from, { lingerMs: 0, batchMs });
    return viewThrough(pool).pipe(finalize(() => pool.close()));
  });
}

// Not `instanceof`, which fails between the ESM and CommonJS builds.
function isPool(value: unknown): value is StorePool<Resource> {
  return typeof (value as Partial<StorePool> | undefined)?.acquire === 'function';
}

function distinctScopes(scopes: readonly Scope[]): readonly Scope[] {
  if (typeof (scopes as Partial<Scope[]> | undefined)?.map !== 'function')
    throw new KrmError('INVALID_ARGUMENT', 'scopes must be an array of scopes.');
  for (const scope of scopes) checkScope(scope);
  return [...new Map(scopes.map((scope) => [scopeKey(scope), { ...scope }])).values()];
}

function snapshotsOf<T extends Resource>(
  pool: StorePool<Resource>,
  scopes: readonly Scope[],
): Observable<readonly ScopeSnapshot<T>[]> {
  const parts = scopes.map((scope) =>
    pool
      .store$<T>(scope)
      .pipe(
        switchMap((store) =>
          store.snapshot$.pipe(map((snapshot) => Object.freeze({ ...snapshot, scope: store.scope, store }))),
        ),
      ),
  );
  return parts.length ? combineLatest(parts) : of([]);
}

/** At most one value for each `batchMs`, however many scopes are busy. The last one does not wait. */
function inBatches<T>(batchMs: number): MonoTypeOperatorFunction<T> {
  return connect((values$) => {
    const last$ = values$.pipe(takeLast(1));
    const throttled$ = values$.pipe(throttleTime(batchMs, asyncScheduler, { leading: true, trailing: true }));
    return merge(throttled$.pipe(takeUntil(last$)), last$).pipe(distinctUntilChanged());
  });
}
