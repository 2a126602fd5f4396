import { type Observable, Subject, defer, finalize, merge, of, repeat } from 'rxjs';
import { HTTP_KEYS, type Http, type HttpOptions, createHttp } from '../../api/http/http.js';
import {
  type KrmObject,
  type ObjectIdentity,
  type Resource,
  identityOf,
  withStandIns,
} from '../../api/kubernetes/object.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import { nativeCollectionURL } from '../../api/kubernetes/urls.js';
import { mapToMany } from '../../api/map-to-many.js';
import { refuseNearMisses } from '../../api/near-miss.js';
import { checkNumbers } from '../../api/options.js';
import { connectionEvent } from '../events.js';
import { waitOrWake } from '../operators/backoff.js';
import { RETRY_KEYS, type RetryOptions, reconnectWithBackoff } from '../operators/reconnect-with-backoff.js';
import type { WatchSignal } from '../operators/signals.js';
import { type ResourceSource, defineSource } from '../source.js';
import { collectionAt } from './collection.js';
import { type ListSignal, listInPages } from './list.js';
import { nativeOperations } from './native-operations.js';

/** Options of a polled source. */
export interface PolledSourceOptions extends HttpOptions, RetryOptions {
  /** Where the Kubernetes API is served, such as `/k8s`. */
  readonly proxy: string;
  readonly scope: Scope;
  /** The pause between the end of one list and the start of the next. Default 10,000. */
  readonly intervalMs?: number | undefined;
  /** How many objects one LIST request asks for. Default 500. */
  readonly pageSize?: number | undefined;
  /** Paths to drop from every object as it arrives, as for `nativeSource`. */
  readonly omit?: readonly (readonly string[])[] | undefined;
}

/**
 * A source that lists again and again, for a resource that has no watch, version or UID, and for people who may list
 * but not watch. It is `live` from its first list until one fails, and then retries as a watch does. Only what
 * differs between two lists reaches a store's `objectEvents$`.
 *
 * A write through it, an `online` event and a return to the tab each bring the next list forward.
 *
 * An object without a UID is given `namespace/name` as one, and an object without a version an empty one. A save of
 * either is `refused`, since it could carry no precondition. All other objects can be edited, by someone who may also
 * `get` and `patch` them.
 *
 * @example
 * ```ts
 * import { LiveResourceStore, polledSource } from 'krm-rx';
 *
 * const scope = { group: 'metrics.k8s.io', version: 'v1beta1', resource: 'pods', namespace: 'shop' };
 * const metrics = new LiveResourceStore(polledSource({ proxy: '/k8s', scope, intervalMs: 15_000 }));
 *
 * metrics.object$('shop/web-0').subscribe((usage) => console.log(usage?.containers));
 * ```
 */
export function polledSource<T extends Resource = KrmObject>(
  options: PolledSourceOptions,
): ResourceSource<T> {
  refuseNearMisses('the options of polledSource()', options, {
    ...HTTP_KEYS,
    ...RETRY_KEYS,
    proxy: 'string',
    scope: 'object',
    intervalMs: 'number',
    pageSize: 'number',
    omit: 'array',
  });
  const { proxy, intervalMs = 10_000 } = options;
  checkNumbers({ intervalMs }, 1);
  const scope = Object.freeze({ ...options.scope });
  const collection = collectionAt(nativeCollectionURL(proxy, scope), options);
  const list$ = listInPages(collection, withStandIns);

  // An editor waits for the echo of its write, which only a list can bring.
  const wrote$ = new Subject<void>();
  const http = createHttp(options);
  const notingWrites: Http = (request, stillWanted) =>
    http(request, stillWanted).pipe(finalize(() => request.kind === 'write' && wrote$.next()));
  const operations = nativeOperations(proxy, scope, notingWrites, collection.omit);

  const events$ = poll(list$, intervalMs, wrote$).pipe(reconnectWithBackoff(options));
  return defineSource(scope, { ...operations, events$ });
}

/** The first list as a snapshot, and each later one as changes, so that the source stays live between them. */
function poll(
  list$: Observable<ListSignal>,
  intervalMs: number,
  wrote$: Observable<void>,
): Observable<WatchSignal> {
  return defer(() => {
    let known: Map<string, ObjectIdentity> | undefined;
    // A list that was under way during a write may have missed it.
    let outdated = false;

    const round$ = defer(() => {
      const before = known;
      const found = new Map<string, ObjectIdentity>();
      outdated = false;
      return list$.pipe(
        mapToMany((signal): WatchSignal[] => {
          if (signal.type === 'added') {
            const { uid } = signal.object.metadata;
            found.set(uid, identityOf(signal.object));
            // A store tells an unchanged object by its content, which works without versions too.
            return [before?.has(uid) ? { ...signal, type: 'modified' } : signal];
          }
          if (signal.type !== 'listed') return before ? [] : [signal];
          known = found;
          if (!before) return [{ type: 'synced' }, connectionEvent('live')];
          const gone = [...before.values()].filter(({ uid }) => !found.has(uid));
          return [
            ...gone.map((identity): WatchSignal => ({ type: 'deleted', identity })),
            // Even an empty list is progress, which starts the backoff over.
            { type: 'checkpoint', version: signal.version ?? '' },
          ];
        }),
      );
    });

    const next = (): Observable<unknown> => (outdated ? of(0) : merge(waitOrWake(intervalMs), wrote$));
    const writes = wrote$.subscribe(() => (outdated = true));
    return round$.pipe(
      repeat({ delay: next }),
      finalize(() => writes.unsubscribe()),
    );
  });
}
