import { PLATFORM_ID, type Signal, type WritableSignal, inject, signal, untracked } from '@angular/core';
import { filter, take } from 'rxjs';
import { KrmError } from '../api/error.js';
import { internalKey, setInternal } from '../api/internals.js';
import type { Resource } from '../api/kubernetes/object.js';
import { scopeKey } from '../api/kubernetes/scope-key.js';
import type { Scope } from '../api/kubernetes/scope.js';
import { refuseNearMisses } from '../api/near-miss.js';
import type { Editors } from '../editor/conditional-editors.js';
import {
  type DraftPersistence,
  type PersistOptions,
  clearDrafts,
  persistDrafts,
} from '../editor/storage/persist-drafts.js';
import { DEFAULT_MAX_AGE_MS, Shelf, isExpired, scopeIn } from '../editor/storage/shelf.js';
import type { LiveResourceStore } from '../store/live-resource-store.js';

/** Something that `provideKrm` does only when asked. Do not make one yourself. */
export interface KrmFeature {
  readonly kind: 'stored-drafts';
}

/** Gives the stored drafts of one identity. */
export type StoredDraftsFor = (identity: string | number) => StoredDrafts;

/** Where the feature carries its code, which an app without it then does not bundle. Call it in an injection context. */
export const STORED_DRAFTS = /* @__PURE__ */ internalKey<() => StoredDraftsFor | undefined>('stored-drafts');

/**
 * Has `provideKrm` keep shared drafts in Web Storage, as `persistDrafts` does, so that they outlast a reload. A
 * function is called once, and may use `inject()`.
 *
 * - `key` names the cluster. The identity is added to it, and its drafts are removed when it changes or goes.
 * - `provideKrm` then starts after the first render and not at its first use, so that it sees every sign-out.
 *   Provide it in the root: the providers of a route that was never opened see nothing.
 * - `injectKrm().unsaved` lists a stored draft at once. It is restored when its editor is opened, and that editor's
 *   `persistence` tells of it, and of a storage that fails.
 * - A server render stores nothing.
 *
 * @example
 * ```ts
 * import { provideKrm, withStoredDrafts } from 'krm-rx/angular';
 *
 * const krm = provideKrm({ proxy: '/k8s' }, withStoredDrafts({ storage: () => sessionStorage, key: 'production' }));
 * ```
 */
export function withStoredDrafts(options: PersistOptions | (() => PersistOptions)): KrmFeature {
  return setInternal({ kind: 'stored-drafts' } as const, STORED_DRAFTS, () => {
    // A server renders for many people, and must keep nobody's drafts.
    if (inject(PLATFORM_ID) === 'server') return undefined;
    const given = checked(typeof options === 'function' ? options() : options);
    return (identity) => new StoredDrafts({ ...given, key: JSON.stringify([given.key, identity]) });
  });
}

function checked(options: PersistOptions): PersistOptions {
  const keys = { storage: ['object', 'function'], key: 'string', maxAgeMs: 'number' } as const;
  refuseNearMisses('the options of withStoredDrafts()', options, keys);
  if ((options.storage as unknown) && options.key) return options;
  throw new KrmError(
    'INVALID_ARGUMENT',
    'withStoredDrafts() needs a storage, and a key that names the cluster.',
  );
}

/** The stored drafts of one identity. */
export class StoredDrafts {
  readonly #options: PersistOptions;
  readonly #links = new WeakMap<object, DraftPersistence>();
  readonly #waiting: WritableSignal<readonly Scope[]>;
  /** The scopes of the drafts that an earlier page left, and that no editor has taken up yet. */
  readonly waiting: Signal<readonly Scope[]>;

  constructor(options: PersistOptions) {
    this.#options = options;
    this.#waiting = signal(scopesWithDrafts(options));
    this.waiting = this.#waiting.asReadonly();
  }

  /** Restores the drafts of a store's editors, and stores them from now on. */
  keep<T extends Resource>(store: LiveResourceStore<T>, editors: Editors<T>): void {
    this.#links.set(editors, persistDrafts(editors, this.#options));
    store.snapshot$
      .pipe(
        filter(({ synced }) => synced),
        take(1),
      )
      .subscribe(() => untracked(() => this.#takenUp(store.scope)));
  }

  /** The link between these editors and the storage, if they have one. */
  persistenceOf(editors: object): DraftPersistence | undefined {
    return this.#links.get(editors);
  }

  clear(): void {
    clearDrafts(this.#options);
  }

  #takenUp(scope: Scope): void {
    this.#waiting.update((scopes) => scopes.filter((other) => scopeKey(other) !== scopeKey(scope)));
  }
}

function scopesWithDrafts(options: PersistOptions): Scope[] {
  const shelf = new Shelf(options);
  const isKept = (name: string): boolean => {
    const item = shelf.read(name);
    return typeof item === 'object' && !isExpired(item, options.maxAgeMs ?? DEFAULT_MAX_AGE_MS);
  };
  try {
    return shelf
      .names()
      .filter(isKept)
      .flatMap((name) => scopeIn(name) ?? []);
  } catch {
    // An editor's `persistence` tells of a storage that is blocked.
    return [];
  }
}
