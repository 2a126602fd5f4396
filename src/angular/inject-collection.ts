import { type Signal, assertInInjectionContext, computed, untracked } from '@angular/core';
import { type Observable, distinctUntilChanged, map, scan } from 'rxjs';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import type { Scope } from '../api/kubernetes/scope.js';
import type { StorePool } from '../store/pool/store-pool.js';
import { watchScopes } from '../store/pool/watch-scopes.js';
import {
  type CollectionState,
  type CollectionStatus,
  type ScopeError,
  allAnswered,
  emptyCollection,
  nextCollectionState,
} from './collection-state.js';
import { followScopes } from './follow-scopes.js';
import type { Login } from './login.js';

/**
 * The live objects of one or more scopes. Each field of its state is a signal.
 * Do not implement it: members may be added.
 */
export interface InjectedCollection<T extends Resource = KrmObject> {
  /** It stays `ready` while a watch recovers. */
  readonly status: Signal<CollectionStatus>;
  /** Frozen objects. One that did not change keeps its identity. */
  readonly objects: Signal<CollectionState<T>['objects']>;
  /** True while every scope's watch is live. */
  readonly live: Signal<boolean>;
  /** One for each scope that is retrying or has stopped. A malformed scope fails them all, with `SCOPE_INVALID`. */
  readonly errors: Signal<readonly ScopeError[]>;
  /** Each scope's own objects, connection and store. */
  readonly scopes: Signal<CollectionState<T>['scopes']>;
  /** The state now and after each batch. It emits outside the zone, and completes on destroy. */
  readonly state$: Observable<CollectionState<T>>;
  readonly objects$: Observable<CollectionState<T>['objects']>;
  /** Starts anew each scope that is not live. */
  reconnect(): void;
}

/**
 * Watches what a reactive function gives: one scope, several, or `undefined` for none. It ends with its component or
 * service. Equal scopes share one watch across the app, and a change to an equal scope does not reconnect.
 *
 * @example
 * ```ts
 * import { signal } from '@angular/core';
 * import { injectCollection } from 'krm-rx/angular';
 *
 * class Pods {
 *   readonly namespaces = signal(['shop', 'search']);
 *   readonly pods = injectCollection(() =>
 *     this.namespaces().map((namespace) => ({ version: 'v1', resource: 'pods', namespace })),
 *   );
 * }
 * ```
 */
export function injectCollection<T extends Resource = KrmObject>(
  scopes: () => Scope | readonly Scope[] | undefined,
): InjectedCollection<T> {
  assertInInjectionContext(injectCollection);
  const loading = emptyCollection<T>('loading');
  const { view, view$ } = followScopes(scopes, {
    idle: emptyCollection<T>('idle'),
    loading,
    refused(error, login, list) {
      const scope = (list.find((each) => !hasSource(login, each)) ?? list[0]) as Scope;
      return emptyCollection<T>('failed', [{ scope, error }]);
    },
    open: ({ pool, options }, list) =>
      // One store's snapshots come in batches already.
      watchScopes(pool as StorePool<T>, list, { batchMs: list.length > 1 ? options.batchMs : 0 }).pipe(
        scan(nextCollectionState<T>, loading),
      ),
    isWaiting: (state) => !allAnswered(state.scopes),
  });

  return {
    status: computed(() => view().status),
    objects: computed(() => view().objects),
    live: computed(() => view().live),
    errors: computed(() => view().errors),
    scopes: computed(() => view().scopes),
    state$: view$,
    objects$: view$.pipe(
      map((state) => state.objects),
      distinctUntilChanged(),
    ),
    reconnect() {
      for (const { store } of untracked(view).scopes)
        if (store.connection.status !== 'live') store.reconnect();
    },
  };
}

/** A scope can be well formed and still have no source: the gateway takes no field selector. */
function hasSource(login: Login, scope: Scope): boolean {
  try {
    login.sources.sourceFor(scope);
    return true;
  } catch {
    return false;
  }
}
