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
  /** True when every store is synced. */
  readonly synced: boolean;
}

/**
 * A filtered, sorted window on the objects of one or more stores, kept up to date from each change. It emits the
 * present result, and then only when that changes. An object in several stores counts once, at its newest.
 *
 * A new query, or a new set of stores, is answered at once. While `where`, `orderBy` and `descending` stay the
 * same, a new query only moves the window. If `where` or `orderBy` throws, the query ends with that error, and
 * the stores go on. It completes when all its stores are closed and no other can come.
 *
 * @example
 * ```ts
 * const newest = { orderBy: (pod: DeepReadonly<KrmObject>) => pod.metadata.creationTimestamp, descending: true };
 * const query$ = page$.pipe(map((page) => ({ ...newest, offset: page * 50, limit: 50 })));
 * liveQuery(store, query$).subscribe(({ objects, total }) => render(objects, total));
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
