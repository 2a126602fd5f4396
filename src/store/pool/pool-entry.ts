import {
  BehaviorSubject,
  NEVER,
  asyncScheduler,
  ignoreElements,
  endWith,
  switchMap,
  takeUntil,
  timer,
} from 'rxjs';
import { getInternal, internalKey, setInternal } from '../../api/internals.js';
import type { Resource } from '../../api/kubernetes/object.js';
import type { LiveResourceStore } from '../live-resource-store.js';
import { coreOf } from '../store-core.js';

const POOL_ENTRY = /* @__PURE__ */ internalKey<PoolEntry>('pool-entry');

/** One store of a pool. It closes the store once nothing has needed it for `lingerMs`. */
export class PoolEntry {
  readonly store: LiveResourceStore<Resource>;
  readonly #lingerMs: number;
  readonly #needed$ = new BehaviorSubject(true);
  #users = 0;
  #unsaved = false;
  #releasedAt = Infinity;

  constructor(store: LiveResourceStore<Resource>, lingerMs: number) {
    // Kept on the store's core, so that editors from one module format can hold a store from the other.
    setInternal(coreOf(store), POOL_ENTRY, this);
    this.store = store;
    this.#lingerMs = lingerMs;
    this.#needed$
      .pipe(
        switchMap((needed) => (needed ? NEVER : timer(lingerMs))),
        takeUntil(store.connection$.pipe(ignoreElements(), endWith(true))),
      )
      .subscribe(() => store.close());
  }

  /** True while the store's shared editors hold an edit or an unsettled write. */
  get unsaved(): boolean {
    return this.#unsaved;
  }

  set unsaved(unsaved: boolean) {
    if (unsaved === this.#unsaved) return;
    this.#unsaved = unsaved;
    this.#update();
  }

  /** Adds a user, and returns the function that removes it. Calling that again does nothing. */
  use(): () => void {
    // A terminal store would normally have closed by now, and this user would get a new one that tries again.
    // Where only its drafts have kept it, it reconnects to the same effect.
    const outstayed = this.#users === 0 && asyncScheduler.now() - this.#releasedAt >= this.#lingerMs;
    this.#users++;
    this.#update();
    if (outstayed && this.#unsaved && this.store.connection.status === 'terminal') this.store.reconnect();

    let released = false;
    return () => {
      if (released) return;
      released = true;
      this.#users--;
      this.#releasedAt = asyncScheduler.now();
      this.#update();
    };
  }

  #update(): void {
    this.#needed$.next(this.#users > 0 || this.#unsaved);
  }
}

/** The pool entry of a store, if it came from a pool. */
export function poolEntryOf(store: object): PoolEntry | undefined {
  return getInternal(coreOf(store), POOL_ENTRY);
}
