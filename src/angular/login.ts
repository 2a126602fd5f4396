import { type Signal, signal } from '@angular/core';
import type { Resource } from '../api/kubernetes/object.js';
import { scopeKey } from '../api/kubernetes/scope-key.js';
import type { Scope } from '../api/kubernetes/scope.js';
import type { Editors } from '../editor/conditional-editors.js';
import { sharedEditors } from '../editor/shared-editors.js';
import type { LiveResourceStore } from '../store/live-resource-store.js';
import { StorePool } from '../store/pool/store-pool.js';
import type { ResourceSource } from '../streams/source.js';
import type { KrmOptions } from './options.js';
import type { Sources } from './sources.js';

/** The stores and drafts of one identity. */
export class Login {
  readonly pool: StorePool<Resource>;
  readonly #unsaved = signal<readonly Scope[]>([]);
  readonly unsaved: Signal<readonly Scope[]> = this.#unsaved.asReadonly();
  readonly #followed = new WeakSet();
  readonly #apis = new Map<string, ResourceSource<Resource>>();

  constructor(
    readonly sources: Sources,
    readonly options: KrmOptions,
  ) {
    this.pool = new StorePool(sources.sourceFor, options);
  }

  /** One source for all questions about a kind, so that equal ones share a request. */
  apiOf({ group, version, resource }: Scope): ResourceSource<Resource> {
    const kind = { group, version, resource };
    const source = this.#apis.get(scopeKey(kind)) ?? this.sources.apiFor(kind);
    this.#apis.set(scopeKey(kind), source);
    return source;
  }

  /** The editors that all users of a store share. Their unsaved edits keep the store open. */
  editorsOf<T extends Resource>(store: LiveResourceStore<T>): Editors<T> {
    const { editor } = this.options;
    const editors = sharedEditors(store, typeof editor === 'function' ? editor(store.scope) : editor);
    if (!this.#followed.has(editors)) editors.unsaved$.subscribe(() => this.#unsaved.set(this.pool.unsaved));
    this.#followed.add(editors);
    return editors;
  }
}
