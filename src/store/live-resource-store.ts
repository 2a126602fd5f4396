import { Observable, Subject, asyncScheduler, distinctUntilChanged, identity, throttleTime } from 'rxjs';
import { setInternal } from '../api/internals.js';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import { refuseNearMisses } from '../api/near-miss.js';
import { checkNumbers } from '../api/options.js';
import type { Scope } from '../api/kubernetes/scope.js';
import type { DeepReadonly } from '../json/value.js';
import type { ConnectionState } from '../streams/events.js';
import type { ResourceSource } from '../streams/source.js';
import { Channel } from './emissions.js';
import type { RowChange } from './object-table.js';
import { CORE, StoreCore } from './store-core.js';

/** A store's objects and the state of its connection, at one moment. */
export interface Snapshot<T = KrmObject> {
  /** In arrival order. The array is frozen, so copy it before you sort it. */
  readonly objects: readonly DeepReadonly<T>[];
  /** False until a list is complete and its watch accepted, and again while a new one is loading. */
  readonly synced: boolean;
  readonly connection: ConnectionState;
}

/** A change to one object. For a deletion, `object` is the last one that the store held. */
export type ObjectEvent<T = KrmObject> =
  | { readonly type: 'added'; readonly object: DeepReadonly<T>; readonly previous?: undefined }
  | { readonly type: 'modified'; readonly object: DeepReadonly<T>; readonly previous: DeepReadonly<T> }
  | { readonly type: 'deleted'; readonly object: DeepReadonly<T>; readonly previous?: undefined };

/** Options of a store. */
export interface StoreOptions {
  /** The least time between two emissions of `snapshot$`. With 0 it emits every change. Default 16. */
  readonly batchMs?: number | undefined;
}

/** Throws for a bad option of a store, and fills in the defaults. */
export function checkStoreOptions(options: StoreOptions = {}): { readonly batchMs: number } {
  refuseNearMisses('the options of a store', options, { batchMs: 'number' });
  const { batchMs = 16 } = options;
  checkNumbers({ batchMs });
  return { batchMs };
}

/**
 * Holds the objects of one source and keeps them current. It connects at once, and stays until `close()`. It serves
 * one login; another login needs a new store.
 *
 * - Objects are keyed by UID. One that is deleted and created again under its name is another object. While a new
 *   list loads, both can be present.
 * - Objects are deep-frozen and structurally shared. An unchanged object or subtree is the same reference, so `===`
 *   tells whether to render again.
 * - The order of the stream decides which version is held, since an extension server's versions need not rise. Only
 *   after an editor's read has got ahead of the watch are older events left out.
 * - Only `snapshot$` is batched. The getters, `object$` and `objectEvents$` never wait.
 * - Its Observables never error. Failures arrive as a connection state, and none empties the store.
 * - Every subscriber sees the same order, even when one of them causes a change. An exception in one does not stop
 *   delivery to the rest.
 *
 * @example
 * ```ts
 * import { LiveResourceStore, nativeSource } from 'krm-rx';
 *
 * const scope = { version: 'v1', resource: 'configmaps', namespace: 'app' };
 * const store = new LiveResourceStore(nativeSource({ proxy: '/k8s', scope }));
 *
 * store.snapshot$.subscribe(({ objects, connection }) => console.log(connection.status, objects.length));
 *
 * // When the page is done with it:
 * store.close();
 * ```
 */
export class LiveResourceStore<T extends Resource = KrmObject> {
  /** The scope of its source. */
  readonly scope: Scope;
  /** The current snapshot, then at most one for each `batchMs`. The first change after a pause comes at once. */
  readonly snapshot$: Observable<Snapshot<T>>;
  /** The current state of the connection, then each change. */
  readonly connection$: Observable<ConnectionState>;
  /** Each change to an object from now on. An object that a new snapshot lacks is `deleted`. */
  readonly objectEvents$: Observable<ObjectEvent<T>>;

  readonly #core: StoreCore;
  readonly #snapshots: Channel<Snapshot<T>>;
  readonly #connections: Channel<ConnectionState>;
  readonly #events: Channel<ObjectEvent<T>>;
  readonly #byUid = new Map<string, Channel<DeepReadonly<T> | undefined>>();
  readonly #changed$ = new Subject<void>();
  #objects: Snapshot<T>['objects'] | undefined;
  #snapshot: Snapshot<T> | undefined;

  constructor(source: ResourceSource<T>, options: StoreOptions = {}) {
    const { batchMs } = checkStoreOptions(options);
    const core = (this.#core = new StoreCore(source));
    setInternal(this, CORE, core);
    this.scope = core.scope;
    this.#snapshots = new Channel(core.queue, () => this.snapshot);
    this.#connections = new Channel(core.queue, () => core.connection);
    this.#events = new Channel(core.queue);
    this.snapshot$ = this.#snapshots.values$.pipe(distinctUntilChanged());
    this.connection$ = this.#connections.values$.pipe(distinctUntilChanged());
    this.objectEvents$ = this.#events.values$;

    const batches = this.#changed$
      .pipe(batchMs ? throttleTime(batchMs, asyncScheduler, { leading: true, trailing: true }) : identity)
      .subscribe(() => this.#snapshots.emit(this.snapshot));
    core.listeners.add({
      rowChanged: (change) => this.#rowChanged(change),
      statusChanged: () => {
        this.#connections.emit(core.connection);
        if (core.closed) batches.unsubscribe();
        this.#snapshotChanged();
        if (core.closed) this.#complete();
      },
    });
    core.connect();
  }

  /** The objects and the connection as they are now, which can be ahead of `snapshot$`. */
  get snapshot(): Snapshot<T> {
    const { table, synced, connection } = this.#core;
    this.#objects ??= Object.freeze(table.objects()) as unknown as Snapshot<T>['objects'];
    return (this.#snapshot ??= Object.freeze({ objects: this.#objects, synced, connection }));
  }

  /** The state of the connection now. */
  get connection(): ConnectionState {
    return this.#core.connection;
  }

  /** The object with this UID, if the store holds it. */
  get(uid: string): DeepReadonly<T> | undefined {
    return this.#core.table.rows.get(uid)?.object as DeepReadonly<T> | undefined;
  }

  /** The object with this UID now and after each change, or `undefined` while the store does not hold it. */
  object$(uid: string): Observable<DeepReadonly<T> | undefined> {
    return new Observable((subscriber) => {
      const channel = this.#byUid.get(uid) ?? new Channel(this.#core.queue, () => this.get(uid));
      this.#byUid.set(uid, channel);
      if (this.#core.closed) channel.complete();
      channel.values$.subscribe(subscriber);
      return () => {
        if (!channel.observed && this.#byUid.get(uid) === channel) this.#byUid.delete(uid);
      };
    });
  }

  /** Starts the watch again from a new snapshot, as after `terminal`. Objects and drafts stay. */
  reconnect(): void {
    this.#core.connect();
  }

  /** Ends the watch, closes the store's editors and completes every Observable. The objects stay readable. */
  close(): void {
    this.#core.close();
  }

  #rowChanged(change: RowChange): void {
    const { uid } = change.object.metadata;
    // Only a redaction's revision changed, which is not part of the object.
    if (change.object !== change.previous) {
      this.#objects = undefined;
      this.#byUid.get(uid)?.emit(this.get(uid));
      this.#snapshotChanged();
    }
    this.#events.emit(change as unknown as ObjectEvent<T>);
  }

  #snapshotChanged(): void {
    this.#snapshot = undefined;
    // Queued, so that the snapshot is taken after the whole event: never halfway through pruning.
    if (this.#snapshots.observed) this.#core.queue.push(() => this.#changed$.next());
  }

  #complete(): void {
    this.#snapshots.emit(this.snapshot);
    for (const channel of [this.#snapshots, this.#connections, this.#events, ...this.#byUid.values()]) {
      channel.complete();
    }
  }
}
