import { Observable } from 'rxjs';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import { type ResourceSource, portOf } from '../streams/source.js';
import {
  LiveResourceStore,
  type Snapshot,
  type StoreOptions,
  checkStoreOptions,
} from './live-resource-store.js';

/** The snapshots of a source. Each subscription has a store of its own, which closes on unsubscribe. */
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
