import {
  DestroyRef,
  NgZone,
  type Signal,
  assertInInjectionContext,
  computed,
  effect,
  inject,
  signal,
  untracked,
} from '@angular/core';
import { ReplaySubject, type Subscription, map } from 'rxjs';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import { type QueryResult, liveQuery } from '../store/queries/live-query.js';
import { type Query, checkQuery } from '../store/queries/query.js';
import type { InjectedCollection } from './inject-collection.js';
import { injectLogin } from './provide-krm.js';

/**
 * The result of a live query as signals. For a bad query, or one whose function has thrown, they throw that error
 * until the query or the collection's status changes. Do not implement it: members may be added.
 */
export interface InjectedQuery<T extends Resource = KrmObject> {
  /** The window on the matches, in order. */
  readonly objects: Signal<QueryResult<T>['objects']>;
  /** How many objects match, inside the window or not. */
  readonly total: Signal<number>;
  /** True when every scope has given all its objects. */
  readonly synced: Signal<boolean>;
}

const NONE = /* @__PURE__ */ Object.freeze([]);

/**
 * A filtered, sorted window on a collection, as a reactive function describes it. A new `where` or `orderBy`
 * function looks at every object again, so make those outside it, or in a `computed` of their own.
 *
 * @example
 * ```ts
 * import { signal } from '@angular/core';
 * import type { DeepReadonly, KrmObject } from 'krm-rx';
 * import { injectCollection, injectQuery } from 'krm-rx/angular';
 *
 * const orderBy = (pod: DeepReadonly<KrmObject>) => pod.metadata.creationTimestamp;
 *
 * class Pods {
 *   readonly pods = injectCollection(() => ({ version: 'v1', resource: 'pods' }));
 *   readonly page = signal(0);
 *   readonly rows = injectQuery(this.pods, () => ({ orderBy, offset: this.page() * 50, limit: 50 }));
 * }
 * ```
 */
export function injectQuery<T extends Resource = KrmObject>(
  collection: InjectedCollection<T>,
  query: () => Query<NoInfer<T>> = () => ({}),
): InjectedQuery<T> {
  assertInInjectionContext(injectQuery);
  const zone = inject(NgZone);
  const login = injectLogin();
  const latest = signal<QueryResult<T> | { readonly error: unknown } | undefined>(undefined);
  const query$ = new ReplaySubject<Query<T>>(1);
  const withBatchMs = (asked: Query<T>): Query<T> => ({
    ...(checkQuery(asked) as unknown as Query<T>),
    batchMs: asked.batchMs ?? login()?.options.batchMs,
  });

  let subscription: Subscription | undefined;
  const ask = (asked: Query<T>): void => {
    query$.next(asked);
    if (subscription && !subscription.closed) return;
    subscription = liveQuery(collection.state$, query$.pipe(map(withBatchMs))).subscribe({
      next: (result) => untracked(() => latest.set(result)),
      error: (error: unknown) => untracked(() => latest.set({ error })),
    });
  };
  const asked = computed(query);
  effect(() => {
    const now = asked();
    collection.status();
    untracked(() => zone.runOutsideAngular(() => ask(now)));
  });
  inject(DestroyRef).onDestroy(() => subscription?.unsubscribe());

  const result = computed((): QueryResult<T> => {
    // The collection is empty from the moment at which its scope or the identity changes, and the query hears later.
    if (collection.scopes().length === 0)
      return { objects: NONE, total: 0, synced: collection.status() === 'ready' };
    const now = latest() ?? { objects: NONE, total: 0, synced: false };
    if ('error' in now) throw now.error;
    return now;
  });
  return {
    objects: computed(() => result().objects),
    total: computed(() => result().total),
    synced: computed(() => result().synced),
  };
}
