import { type Signal, signal } from '@angular/core';
import { type Observable, shareReplay } from 'rxjs';
import type { Resource } from '../api/kubernetes/object.js';
import { scopeKey } from '../api/kubernetes/scope-key.js';
import type { Scope } from '../api/kubernetes/scope.js';
import type { Editors } from '../editor/conditional-editors.js';
import type { EditorOptions } from '../editor/options.js';
import { sharedEditors } from '../editor/shared-editors.js';
import type { JsonMap } from '../json/value.js';
import type { LiveResourceStore } from '../store/live-resource-store.js';
import { StorePool } from '../store/pool/store-pool.js';
import type { ResourceSource } from '../streams/source.js';
import type { KrmOptions } from './options.js';
import type { Sources } from './sources.js';
import type { StoredDrafts } from './stored-drafts.js';

/** Gives the schema of a source's kind. */
export type SchemaLoader = (source: ResourceSource<Resource>) => Observable<JsonMap>;

/** The stores and drafts of one identity. */
export class Login {
  readonly pool: StorePool<Resource>;
  readonly #unsaved = signal<readonly Scope[]>([]);
  /** The scopes whose unsaved drafts are in memory. */
  readonly unsaved: Signal<readonly Scope[]> = this.#unsaved.asReadonly();
  readonly #followed = new WeakSet();
  readonly #apis = new Map<string, ResourceSource<Resource>>();
  readonly #schemas = new Map<ResourceSource<Resource>, Observable<JsonMap>>();

  constructor(
    readonly sources: Sources,
    readonly options: KrmOptions,
    /** Absent unless the app stores its drafts. */
    readonly stored: StoredDrafts | undefined,
    private readonly loadSchema: SchemaLoader,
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

  /** The schema of a scope's kind. One that has arrived is kept, and a failure is not. */
  schemaOf(scope: Scope): Observable<JsonMap> {
    const source = this.apiOf(scope);
    const schema$ =
      this.#schemas.get(source) ??
      this.loadSchema(source).pipe(shareReplay({ bufferSize: 1, refCount: true }));
    this.#schemas.set(source, schema$);
    return schema$;
  }

  /** The app's options for the editors of a scope. */
  editorOptionsOf(scope: Scope): EditorOptions | undefined {
    const { editor } = this.options;
    return typeof editor === 'function' ? editor(scope) : editor;
  }

  /** The editors that all users of a store share. Their unsaved edits keep the store open. */
  editorsOf<T extends Resource>(store: LiveResourceStore<T>, options: EditorOptions): Editors<T> {
    const editors = sharedEditors(store, options);
    if (this.#followed.has(editors)) return editors;
    this.stored?.keep(store, editors);
    editors.unsaved$.subscribe(() => this.#unsaved.set(this.pool.unsaved));
    this.#followed.add(editors);
    return editors;
  }

  /** Closes all stores, and removes the stored drafts. */
  signOut(): void {
    this.pool.close();
    this.stored?.clear();
  }
}
