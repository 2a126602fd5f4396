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
   * Paths to drop from every object as it arrives, such as `machineryPaths`. They are read-only for editors, and
   * no save removes one. A path is made of map keys: one that runs into a list matches nothing. The kind, name,
   * namespace, UID and version cannot be dropped.
   */
  readonly omit?: readonly (readonly string[])[] | undefined;
  /**
   * Gets the objects and their changes in one request, which spares the server's memory. Where the server
   * refuses that, the watch lists in pages. Default false.
   */
  readonly streamingList?: boolean | undefined;
  /**
   * Counts a watch that has been silent for 4 s as accepted, if the server answers an ordinary request and has
   * reached the checkpoint. Firefox and some proxies hold headers back until the first byte of the body. With
   * false, only headers make a watch `live`. Default true, except with a `webSocketTransport`.
   */
  readonly presumeLive?: boolean | undefined;
  /** @internal Lets a host keep the digits of large integers. */
  readonly parse?: JsonParser | undefined;
}

/**
 * Lists and then watches a collection of the Kubernetes API, and recovers from every failure that can be
 * recovered from. It is cold: each subscription has a watch of its own, which ends on unsubscribe.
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
