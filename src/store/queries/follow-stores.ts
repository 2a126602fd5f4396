import { Observable, isObservable, map, of } from 'rxjs';
import { KrmError } from '../../api/error.js';
import { getInternal } from '../../api/internals.js';
import type { KrmObject, Resource } from '../../api/kubernetes/object.js';
import type { LiveResourceStore } from '../live-resource-store.js';
import { CORE, type StoreCore } from '../store-core.js';
import { type ObjectChange, StoreUnion } from './store-union.js';

/**
 * What a live query or index reads: a store, several, or an Observable of either, such as `pool.store$(scope)`.
 * The Observable may also give views that have `scopes`, as `watchScopes` does. The latest stores count, and a
 * pool's store is in use for as long as the query or the index is.
 */
export type QuerySource<T extends Resource = KrmObject> =
  | LiveResourceStore<T>
  | readonly LiveResourceStore<T>[]
  | Observable<
      | LiveResourceStore<T>
      | readonly LiveResourceStore<T>[]
      | { readonly scopes: readonly { readonly store: LiveResourceStore<T> }[] }
    >;

/** What happened in some stores. */
export interface StoresUpdate {
  readonly changes: readonly ObjectChange[];
  /** True for the first update, and when a store has joined or left. */
  readonly newStores: boolean;
  readonly synced: boolean;
  /** All the objects, as of the latest update. */
  readonly objects: () => Iterable<KrmObject>;
}

/**
 * The changes in some stores, starting with all that they hold. It completes once every store is closed and no
 * other can come. It throws at the call for something that is no store.
 */
export function followStores(from: unknown): Observable<StoresUpdate> {
  const stores$ = isObservable(from) ? from.pipe(map(coresOf)) : of(coresOf(from));
  return new Observable((subscriber) => {
    let started = false;
    let final = false;
    const report = (newStores = false): void => {
      subscriber.next({ changes: union.takeChanges(), newStores, synced: union.synced, objects });
      if (final && union.closed) subscriber.complete();
    };
    const union = new StoreUnion(report);
    const objects = (): Iterable<KrmObject> => union.objects();

    const subscription = stores$.subscribe({
      next: (stores) => {
        if (!union.setStores(stores) && started) return;
        started = true;
        report(true);
      },
      error: (error: unknown) => subscriber.error(error),
      complete: () => {
        final = true;
        if (started) report();
        else subscriber.complete();
      },
    });
    return () => {
      subscription.unsubscribe();
      union.close();
    };
  });
}

function coresOf(given: unknown): ReadonlySet<StoreCore> {
  const { scopes } = Object(given) as { scopes?: unknown };
  const stores = Array.isArray(scopes)
    ? scopes.map(({ store }: { store?: unknown }) => store)
    : [given].flat();
  return new Set(
    stores.map((store) => {
      const core = getInternal(store, CORE);
      if (core) return core;
      const message =
        'Expected a LiveResourceStore, an array of them, or an Observable such as pool.store$(scope) or watchScopes(pool, scopes).';
      throw new KrmError('INVALID_ARGUMENT', message);
    }),
  );
}
