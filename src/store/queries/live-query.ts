import { Observable, type Subscription, filter, isObservable, map, of, tap } from 'rxjs';
import type { KrmObject, Resource } from '../../api/kubernetes/object.js';
import type { DeepReadonly } from '../../json/value.js';
import { EmissionQueue } from '../emissions.js';
import { type QuerySource, followStores } from './follow-stores.js';
import { pace } from './pace.js';
import { QueryView } from './query-view.js';
import { type CheckedQuery, type Query, checkQuery } from './query.js';

/** What a live query gives. */
export interface QueryResult<T = KrmObject> {
  /** The window on the matches, in order. It keeps its identity while it holds the same objects. */
  readonly objects: readonly DeepReadonly<T>[];
  /** How many objects match, inside the window or not. */
  readonly total: number;
  /**
   * True when every store is synced, so one forbidden namespace keeps it false. While a store lists again it is false
   * too, and that store's objects stay.
   */
  readonly synced: boolean;
}

/**
 * A filtered, sorted window on the objects of one or more stores, kept up to date from each change. It emits the
 * present result, and then only when that changes. An object in several stores counts once, at its newest.
 *
 * - The first change after a pause is emitted at once. So is the answer to a new query, or to a new set of stores.
 * - While `where` and `orderBy` are the same functions and `descending` is equal, a new query only moves the window.
 *   Otherwise every object is looked at again, so debounce a search over a very large collection.
 * - If `where` or `orderBy` throws, the query ends with that error, and the stores go on. Use `?.` for a field that
 *   an object may lack, such as a new one's `status`.
 * - Each subscription keeps its own order, so `share` a query that several components show.
 * - It completes when all its stores are closed and no other can come.
 *
 * @example
 * ```ts
 * import { type LiveResourceStore, type Query, liveQuery } from 'krm-rx';
 * import { type Observable, map } from 'rxjs';
 *
 * declare const pods: LiveResourceStore;
 * declare const page$: Observable<number>;
 *
 * const newest: Query = { orderBy: (pod) => pod.metadata.creationTimestamp, descending: true };
 * const query$ = page$.pipe(map((page) => ({ ...newest, offset: page * 50, limit: 50 })));
 *
 * liveQuery(pods, query$).subscribe(({ objects, total }) => console.log(`${objects.length} of ${total}`));
 * ```
 */
export function liveQuery<T extends Resource = KrmObject>(
  from: QuerySource<T>,
  query: Query<NoInfer<T>> | Observable<Query<NoInfer<T>>> = {},
): Observable<QueryResult<T>> {
  const updates$ = followStores(from);
  const queries$ = isObservable(query) ? query.pipe(map(checkQuery)) : of(checkQuery(query));

  return new Observable((subscriber) => {
    // A subscriber may answer a result with a new query, as to leave a page that has emptied. Its own result waits
    // until this one is delivered.
    const queue = new EmissionQueue();
    let view: QueryView | undefined;
    const fail = (error: unknown): void => subscriber.error(error);
    const publish = (): void =>
      queue.push(() => {
        const result = view?.takeResult();
        if (result) subscriber.next(result as unknown as QueryResult<T>);
      });

    const follow = (view: QueryView): Subscription =>
      updates$
        .pipe(
          filter((update) => view.apply(update)),
          map(({ newStores }) => (newStores ? 0 : view.batchMs)),
          pace(),
        )
        .subscribe({ next: publish, error: fail, complete: () => queue.push(() => subscriber.complete()) });
    const ask = (asked: CheckedQuery): void => {
      if (view) view.setQuery(asked);
      else subscriber.add(follow((view = new QueryView(asked))));
    };

    return queries$.pipe(tap(ask)).subscribe({
      next: publish,
      error: fail,
      complete: () => {
        if (!view) subscriber.complete();
      },
    });
  });
}
