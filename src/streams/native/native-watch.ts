import {
  type MonoTypeOperatorFunction,
  type Observable,
  concatWith,
  defer,
  filter,
  identity,
  map,
  mergeAll,
  of,
  tap,
  toArray,
} from 'rxjs';
import { MAX_OBJECT_DEPTH, tooDeep } from '../../api/framing/limits.js';
import { HTTP_KEYS, type HttpOptions } from '../../api/http/http.js';
import type { JsonParser } from '../../api/http/response.js';
import { neverHoldsHeaders } from '../../api/http/transport.js';
import type { KrmObject, Resource } from '../../api/kubernetes/object.js';
import { mapToMany } from '../../api/map-to-many.js';
import { refuseNearMisses } from '../../api/near-miss.js';
import { nestsDeeperThan } from '../../json/value.js';
import type { StreamEvent } from '../events.js';
import { RETRY_KEYS, type RetryOptions, reconnectWithBackoff } from '../operators/reconnect-with-backoff.js';
import { relistOn410 } from '../operators/relist-on-410.js';
import { resumeFromCheckpoint } from '../operators/resume-from-checkpoint.js';
import type { WatchSignal } from '../operators/signals.js';
import { type Collection, collectionAt } from './collection.js';
import { type ListSignal, listInPages, watchable } from './list.js';
import { probe } from './probe.js';
import { streamOrPage } from './streaming-list.js';
import { Watcher } from './watcher.js';

/** Options of a native watch. */
export interface NativeWatchOptions extends HttpOptions, RetryOptions {
  /** How many objects one LIST request asks for. Default 500. */
  readonly pageSize?: number | undefined;
  /**
   * Paths to drop from every object, such as `machineryPaths`, whether it comes in a list, an event, a read or the
   * answer to a write. The server still sends them, so this hides nothing from the person at the page.
   *
   * - A path is made of map keys. It can name a whole list, but nothing inside one: an index or an item selector
   *   throws `INVALID_ARGUMENT`, and a key that runs into a list matches nothing.
   * - `apiVersion`, `kind`, and the UID, name, namespace and version cannot be omitted.
   * - A parent stays when it is emptied, so an object may have `annotations: {}`.
   * - An omitted path is read-only, and no save removes it. The maps around it cannot be set or removed whole, so set
   *   their other keys.
   */
  readonly omit?: readonly (readonly string[])[] | undefined;
  /**
   * Gets the objects and then their changes in one request, which spares the API server from building the list in
   * memory. A store sees the same snapshot. Default false.
   *
   * The watch falls back to pages, with no error, when the server refuses in a status or in the stream. It also does
   * when the snapshot stays unfinished: silent for 10 s, or still going when the watch's time is up. It keeps paging
   * until `reconnect()`, unless the server was merely unavailable. A network failure, a 401 and a 429 are handled as
   * for any list.
   */
  readonly streamingList?: boolean | undefined;
  /**
   * Counts a watch that has been silent for 4 s as accepted, once the server has answered a list of one item and has
   * reached the checkpoint. A refusal would have come within about 3 s.
   *
   * Firefox and Vite's proxy, which is also that of `ng serve`, hold a response's headers until its first byte, and a
   * quiet watch has none. This library's proxy sends a blank line at once, which releases them. `kubectl proxy` and
   * the API server do not.
   *
   * - A presumed watch stays `live` through its renewals, at the cost of that one small request for each. While
   *   watches bring nothing at all, they look buffered, and are renewed every 12 to 22 s.
   * - A dead connection is still noticed within a minute. After two presumed watches in a row that never ended, only
   *   headers count, until some arrive.
   * - With false, only headers count. Behind a proxy that buffers, a quiet collection then stays `syncing` or
   *   `connecting`, and times out with "A proxy may be buffering the watch".
   *
   * Default true, except with a `webSocketTransport`, whose handshake is never held back. Pass false yourself if you
   * wrap that transport in another.
   */
  readonly presumeLive?: boolean | undefined;
  /** @internal Lets a host keep the digits of large integers. */
  readonly parse?: JsonParser | undefined;
}

/**
 * Lists and then watches a collection of the Kubernetes API. This is the stream that a native source is made of. It
 * is cold: each subscription has a watch of its own, which ends on unsubscribe. It never errors, and completes after
 * `terminal`.
 *
 * It lists in pages, passing on each object as its text arrives, and then watches from the list's version. Each event
 * and bookmark moves its checkpoint, the version from which it can resume.
 *
 * **It renews** the watch every 45 to 55 s, and stays `live` unless that takes over 1 s. This keeps it under the idle
 * limits of common proxies, and makes Kubernetes check RBAC again.
 *
 * **It resumes** from the checkpoint, with no new list, after:
 *
 * - a stream that ends early, breaks or is cut inside a frame;
 * - a 408, a 429 or a 5xx;
 * - a watch that is not accepted for 30 s, or has not ended 5 s after its time.
 *
 * When a resume itself fails, a list of one item checks that the server has reached the checkpoint before the next
 * one. A restored etcd would accept the watch and send nothing.
 *
 * **It lists again,** and removes nothing until that list is complete, after:
 *
 * - a 410, an expired page token, or a version that the server has not reached;
 * - a frame that cannot be decoded;
 * - three watches in a row that were accepted and ended within 1 s with nothing;
 * - a list that breaks off, or is silent for 65 s before its first byte or 30 s after it. What had arrived stays.
 *
 * A 410 after 30 s of being `live` is routine, so that list starts with no `retrying` and no error.
 *
 * **It is `terminal`** after:
 *
 * - a 401 that `reauthenticate` did not mend;
 * - a 403. Once it has been `live` it retries three times first, because an API server that is starting answers 403;
 * - a 405 to a watch, or objects without a UID or a version, for which `polledSource` serves;
 * - any other 4xx, a redirect or an HTML page;
 * - a frame or list item over 16 MiB, or nested deeper than 256 levels.
 *
 * **Behind a proxy that buffers,** changes come in bursts, whenever a watch ends. If a watch waited 10 s or more to
 * be accepted, or got its headers only at its end, the next one is asked to end after 12 to 22 s.
 *
 * **A list without a version,** as of OpenShift's Projects, gives no checkpoint. The watch then starts from the
 * present, and lists again after each failure. It also does at each renewal, and stays `live` meanwhile. A deletion
 * between a list and its watch shows at the next renewal.
 *
 * **One fault goes unseen:** an etcd restore after which the server's version has already passed the checkpoint
 * again, or during which no resume failed. After a restore, call a store's `reconnect()` or reload the page.
 *
 * @example
 * ```ts
 * import { connectNativeWatch, nativeCollectionURL } from 'krm-rx';
 *
 * const url = nativeCollectionURL('/k8s', { group: 'apps', version: 'v1', resource: 'deployments' });
 * const watch = connectNativeWatch(url).subscribe((event) => {
 *   if (event.type === 'modified') console.log(event.object.metadata.name);
 * });
 *
 * watch.unsubscribe();
 * ```
 */
export function connectNativeWatch<T extends Resource = KrmObject>(
  collectionURL: string,
  options: NativeWatchOptions = {},
): Observable<StreamEvent<T>> {
  const refuseDeep = tap((signal: WatchSignal) => {
    if ('object' in signal && nestsDeeperThan(signal.object, MAX_OBJECT_DEPTH)) throw tooDeep();
  });
  return watchCollection(collectionURL, options, refuseDeep) as Observable<StreamEvent<T>>;
}

/** A native watch. One for a store needs no `check` of depth, since the store walks each object anyway. */
export function watchCollection(
  collectionURL: string,
  options: NativeWatchOptions,
  check: MonoTypeOperatorFunction<WatchSignal> = identity,
): Observable<StreamEvent> {
  refuseNearMisses<Omit<NativeWatchOptions, 'parse'>>('the options of a native watch', options, {
    ...HTTP_KEYS,
    ...RETRY_KEYS,
    pageSize: 'number',
    omit: 'array',
    streamingList: 'boolean',
    presumeLive: 'boolean',
  });
  const collection = collectionAt(collectionURL, options);
  const { random = Math.random, presumeLive = !neverHoldsHeaders(collection.transport) } = options;
  // Made here, so that a bad option throws at the call.
  const reconnect = reconnectWithBackoff(options);

  return defer(() => {
    const watcher = new Watcher(collection, { random, presumeLive });
    const paged$ = pagedList(collection, watcher);
    const list$ = options.streamingList ? streamOrPage(watcher.streamList(), paged$) : paged$;

    return list$.pipe(
      resumeFromCheckpoint((checkpoint) => watcher.watchFrom(checkpoint), {
        probe: (checkpoint) => probe(collection, checkpoint),
      }),
      relistOn410(),
      check,
      reconnect,
    );
  });
}

/** A list and its checkpoint. One without a version, as of OpenShift's Projects, goes on as a watch itself. */
function pagedList(collection: Collection, watcher: Watcher): Observable<WatchSignal> {
  return defer(() => {
    let version: string | undefined;
    const snapshot = (signal: ListSignal): WatchSignal[] => {
      if (signal.type !== 'listed') return [signal];
      version = signal.version;
      return [];
    };
    const end$ = defer(() =>
      version
        ? of<WatchSignal>({ type: 'checkpoint', version })
        : watcher.watchFromNow(snapshotAtOnce(collection)),
    );
    return listInPages(collection, watchable).pipe(mapToMany(snapshot), concatWith(end$));
  });
}

/** A list as one burst with no connection states, so that the watch is live before it and after it. */
function snapshotAtOnce(collection: Collection): Observable<WatchSignal> {
  return listInPages(collection, watchable).pipe(
    filter((signal) => signal.type !== 'connection'),
    map((signal): WatchSignal => (signal.type === 'listed' ? { type: 'synced' } : signal)),
    toArray(),
    mergeAll(),
  );
}
