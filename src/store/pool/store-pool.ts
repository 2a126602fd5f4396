import { Observable, ignoreElements, startWith, switchMap } from 'rxjs';
import { KrmError } from '../../api/error.js';
import type { KrmObject, Resource } from '../../api/kubernetes/object.js';
import { refuseNearMisses } from '../../api/near-miss.js';
import { checkNumbers } from '../../api/options.js';
import { scopeKey } from '../../api/kubernetes/scope-key.js';
import { type Scope, checkScope } from '../../api/kubernetes/scope.js';
import type { ResourceSource } from '../../streams/source.js';
import { LiveResourceStore, type Snapshot, type StoreOptions } from '../live-resource-store.js';
import { PoolEntry } from './pool-entry.js';

/** Makes the source for a scope, such as `(scope) => nativeSource({ proxy: '/k8s', scope })`. */
export type SourceFactory<T = KrmObject> = (scope: Scope) => ResourceSource<T>;

/** Options of a pool, and of each store in it. */
export interface StorePoolOptions extends StoreOptions {
  /** How long a store stays open after its last user has left. Default 5,000. */
  readonly lingerMs?: number | undefined;
}

/** One use of a pooled store. */
export interface StoreLease<T extends Resource = KrmObject> {
  /** Others may be using it too, so release it and leave closing to the pool. */
  readonly store: LiveResourceStore<T>;
  /** Ends this use. Calling it again does nothing. */
  readonly release: () => void;
}

/**
 * Gives equal scopes one store, and so one watch. A store stays open while it has a user or unsaved edits in its
 * `sharedEditors`, and for `lingerMs` after that. The separate drafts of a plain `conditionalEditors(store)` do not
 * keep it open.
 *
 * - Scopes are equal when their fields are, with an empty field equal to an absent one. Selectors are compared as
 *   text, so `a=1,b=2` and `b=2,a=1` get a watch each.
 * - A pool serves one login and one kind of source. At sign-out, close it and make a new one.
 * - A store that is `terminal`, and has outstayed `lingerMs` only because of its drafts, reconnects for its next
 *   user.
 *
 * @example
 * ```ts
 * import { StorePool, nativeSource } from 'krm-rx';
 *
 * const pool = new StorePool((scope) => nativeSource({ proxy: '/k8s', scope }));
 * const pods = { version: 'v1', resource: 'pods', namespace: 'app' };
 *
 * // Two users, one watch.
 * const count = pool.snapshot$(pods).subscribe(({ objects }) => console.log(objects.length));
 * const { store, release } = pool.acquire(pods);
 * console.log(store.connection.status);
 *
 * count.unsubscribe();
 * release(); // The watch ends 5 s from now, unless somebody comes back.
 * ```
 */
export class StorePool<Default extends Resource = KrmObject> {
  readonly #sourceFor: SourceFactory<Resource>;
  readonly #lingerMs: number;
  readonly #batchMs: number | undefined;
  readonly #entries = new Map<string, PoolEntry>();
  #closed = false;

  constructor(sourceFor: SourceFactory<Default>, options: StorePoolOptions = {}) {
    refuseNearMisses('the options of a store pool', options, { lingerMs: 'number', batchMs: 'number' });
    const { lingerMs = 5000, batchMs } = options;
    checkSourceFactory(sourceFor);
    checkNumbers({ lingerMs, batchMs });
    this.#sourceFor = sourceFor;
    this.#lingerMs = lingerMs;
    this.#batchMs = batchMs;
  }

  /** True after `close()`. */
  get closed(): boolean {
    return this.#closed;
  }

  /** The scopes whose `sharedEditors` hold an edit or an unsettled write. Ask before the page unloads. */
  get unsaved(): readonly Scope[] {
    return [...this.#entries.values()].filter((entry) => entry.unsaved).map(({ store }) => store.scope);
  }

  /** Takes the store for a scope until `release()`. It throws once the pool is closed. */
  acquire<T extends Resource = Default>(scope: Scope): StoreLease<T> {
    checkScope(scope);
    if (this.#closed) throw new KrmError('INVALID_ARGUMENT', 'The store pool is closed. Make a new one.');
    const entry = this.#entryFor(scope);
    return { store: entry.store as LiveResourceStore<T>, release: entry.use() };
  }

  /** Emits the store for a scope, and uses it for as long as it is subscribed. It completes when that closes. */
  store$<T extends Resource = Default>(scope: Scope): Observable<LiveResourceStore<T>> {
    checkScope(scope);
    const wanted = { ...scope };
    return new Observable((subscriber) => {
      if (this.#closed) {
        subscriber.complete();
        return;
      }
      const { store, release } = this.acquire<T>(wanted);
      subscriber.add(release);
      store.connection$.pipe(ignoreElements(), startWith(store)).subscribe(subscriber);
    });
  }

  /** The snapshots of the store for a scope, which is in use for as long as this is subscribed. */
  snapshot$<T extends Resource = Default>(scope: Scope): Observable<Snapshot<T>> {
    return this.store$<T>(scope).pipe(switchMap((store) => store.snapshot$));
  }

  /**
   * Closes every store and its editors at once, whoever uses them and whatever is unsaved. After that `acquire`
   * throws, and the Observables complete.
   */
  close(): void {
    this.#closed = true;
    for (const { store } of this.#entries.values()) store.close();
  }

  #entryFor(scope: Scope): PoolEntry {
    const key = scopeKey(scope);
    const held = this.#entries.get(key);
    // A subscriber can hear that a store has closed before the pool does.
    if (held && held.store.connection.status !== 'closed') return held;

    const store = new LiveResourceStore(this.#sourceFor(scope), { batchMs: this.#batchMs });
    const entry = new PoolEntry(store, this.#lingerMs);
    this.#entries.set(key, entry);
    store.connection$.subscribe({
      complete: () => {
        if (this.#entries.get(key) === entry) this.#entries.delete(key);
      },
    });
    return entry;
  }
}

/** Throws unless the value is a function. The usual slip is to pass a source itself. */
export function checkSourceFactory(sourceFor: unknown): void {
  if (typeof sourceFor === 'function') return;
  const message =
    'Expected a function that makes a source, such as (scope) => nativeSource({ proxy, scope }).';
  throw new KrmError('INVALID_ARGUMENT', message);
}
