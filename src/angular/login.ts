import { type Signal, signal } from '@angular/core';
import type { Resource } from '../api/kubernetes/object.js';
import type { Scope } from '../api/kubernetes/scope.js';
import type { Editors } from '../editor/conditional-editors.js';
import { sharedEditors } from '../editor/shared-editors.js';
import type { LiveResourceStore } from '../store/live-resource-store.js';
import { type SourceFactory, StorePool } from '../store/pool/store-pool.js';
import type { KrmOptions } from './options.js';

/** The stores and drafts of one identity. */
export class Login {
  readonly pool: StorePool<Resource>;
  readonly #unsaved = signal<readonly Scope[]>([]);
  readonly unsaved: Signal<readonly Scope[]> = this.#unsaved.asReadonly();
  readonly #followed = new WeakSet();

  constructor(
    readonly sourceFor: SourceFactory<Resource>,
    readonly options: KrmOptions,
  ) {
    this.pool = new StorePool(sourceFor, options);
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
