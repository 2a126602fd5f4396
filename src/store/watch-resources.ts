import { Observable } from 'rxjs';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import { type ResourceSource, portOf } from '../streams/source.js';
import {
  LiveResourceStore,
  type Snapshot,
  type StoreOptions,
  checkStoreOptions,
} from './live-resource-store.js';

/**
 * The snapshots of a source. Each subscription has a store of its own, which closes on unsubscribe.
 *
 * @example
 * ```ts
 * import { nativeSource, watchResources } from 'krm-rx';
 * import { type Observable, switchMap } from 'rxjs';
 *
 * declare const namespace$: Observable<string>;
 *
 * // Choosing another namespace ends the watch of the one before.
 * const pods$ = namespace$.pipe(
 *   switchMap((namespace) =>
 *     watchResources(nativeSource({ proxy: '/k8s', scope: { version: 'v1', resource: 'pods', namespace } })),
 *   ),
 * );
 * ```
 */
export function watchResources<T extends Resource = KrmObject>(
  source: ResourceSource<T>,
  options?: StoreOptions,
): Observable<Snapshot<T>> {
  // Misuse throws at the call, and not only once somebody subscribes.
  portOf(source);
  checkStoreOptions(options);
  return new Observable((subscriber) => {
    const store = new LiveResourceStore(source, options);
    store.snapshot$.subscribe(subscriber);
    return () => store.close();
  });
}
