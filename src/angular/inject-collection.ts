import { type Signal, assertInInjectionContext, computed, untracked } from '@angular/core';
import { type Observable, distinctUntilChanged, map, scan } from 'rxjs';
import type { KrmObject, Resource } from '../api/object.js';
import { type Scope, checkScope } from '../api/scope.js';
import type { StorePool } from '../store/store-pool.js';
import { watchScopes } from '../store/watch-scopes.js';
import {
  type CollectionState,
  allAnswered,
  emptyCollection,
  nextCollectionState,
} from './collection-state.js';
import { followScopes } from './follow-scopes.js';

/** The live objects of one or more scopes. Each field of its state is a signal. */
export interface InjectedCollection<T extends Resource = KrmObject> {
  readonly status: Signal<CollectionState<T>['status']>;
  readonly objects: Signal<CollectionState<T>['objects']>;
  readonly live: Signal<boolean>;
  readonly errors: Signal<CollectionState<T>['errors']>;
  readonly scopes: Signal<CollectionState<T>['scopes']>;
  /** The state now and after each batch. It emits outside the zone, and completes on destroy. */
  readonly state$: Observable<CollectionState<T>>;
  readonly objects$: Observable<CollectionState<T>['objects']>;
  /** Starts anew each scope that is not live. */
  reconnect(): void;
}

/** Watches the scopes that a reactive function gives, until the component or service is destroyed. */
export function injectCollection<T extends Resource = KrmObject>(
  scopes: () => Scope | readonly Scope[] | undefined,
): InjectedCollection<T> {
  assertInInjectionContext(injectCollection);
  const loading = emptyCollection<T>('loading');
  const { view, view$ } = followScopes(scopes, {
    idle: emptyCollection<T>('idle'),
    loading,
    refused: (error, list) =>
      emptyCollection<T>('failed', [{ scope: list.find(isInvalid) ?? (list[0] as Scope), error }]),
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

function isInvalid(scope: Scope): boolean {
  try {
    checkScope(scope);
    return false;
  } catch {
    return true;
  }
}
