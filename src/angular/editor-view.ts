import {
  EMPTY,
  type Observable,
  catchError,
  defer,
  filter,
  map,
  merge,
  of,
  pairwise,
  startWith,
  switchMap,
  take,
} from 'rxjs';
import { KrmError, isKrmError } from '../api/error.js';
import type { Resource } from '../api/kubernetes/object.js';
import type { Scope } from '../api/kubernetes/scope.js';
import { withOpenAPIKeyedLists } from '../draft/policy/openapi-policy.js';
import { defaultPolicy } from '../draft/policy/policy.js';
import type { EditorLookup } from '../editor/by-name.js';
import type { Editors } from '../editor/conditional-editors.js';
import type { Editor } from '../editor/editor.js';
import type { EditorOptions } from '../editor/options.js';
import type { EditorState } from '../editor/state.js';
import type { DraftPersistence } from '../editor/storage/persist-drafts.js';
import type { PersistenceState } from '../editor/storage/storage-report.js';
import type { LiveResourceStore } from '../store/live-resource-store.js';
import type { ConnectionState } from '../streams/events.js';
import type { InjectEditorOptions } from './editor-options.js';
import type { Login } from './login.js';
import { privateEditors } from './private-editors.js';

/** What an editor has to show. With `ready`, `deleted` and `replaced` there is a draft. */
export type EditorStatus =
  /** There is no scope, or nobody is signed in. */
  | 'idle'
  | 'loading'
  /** There is no such object. It opens if it is created. */
  | 'not-found'
  /** As `failed`, for a 403. */
  | 'forbidden'
  /** `error()` says why, and `reconnect()` tries again. */
  | 'failed'
  /** It stays so if the watch fails later. `connection()` and `error()` tell of that. */
  | 'ready'
  /** The object is gone, and the draft is its recovery copy. */
  | 'deleted'
  /** As `deleted`, but another object has its name. `openReplacement()` gives up the copy, and opens that. */
  | 'replaced';

/** One named object's editor and connection, at one moment. */
export interface EditorView<T extends Resource> {
  readonly status: EditorStatus;
  readonly error?: KrmError | undefined;
  readonly store?: LiveResourceStore<T>;
  readonly connection?: ConnectionState;
  readonly editor?: Editor<T>;
  readonly state?: EditorState<T>;
  readonly unsaved?: boolean;
  readonly persistence?: PersistenceState | undefined;
}

/** What an injected editor is opened with. */
export interface EditorRequest {
  readonly options: InjectEditorOptions;
  /** Emits when the name is to be looked up again. */
  readonly reopen$: Observable<void>;
  /** Emits when a schema that failed is to be asked for again. */
  readonly reconnect$: Observable<void>;
}

/** Finds the object that a scope names. Its watch starts at once, beside the request for the schema. */
export function editorViews<T extends Resource>(
  login: Login,
  scope: Scope,
  { options, reopen$, reconnect$ }: EditorRequest,
): Observable<EditorView<T>> {
  const { name } = scope;
  if (!name) throw new KrmError('SCOPE_INVALID', 'injectEditor() needs a scope with a name.');
  const { draft, schema, ...own } = options;

  const viewsOf = (store: LiveResourceStore<T>, settings: EditorOptions): Observable<EditorView<T>> => {
    const editors$ =
      draft === 'private'
        ? privateEditors<T>(login.pool, scope, settings)
        : of(login.editorsOf(store, settings));
    return editors$.pipe(
      switchMap((editors) => namedViews(store, editors, login.stored?.persistenceOf(editors), name, reopen$)),
    );
  };

  return login.pool.store$<T>(scope).pipe(
    switchMap((store) => {
      const settings = { ...login.editorOptionsOf(store.scope), ...own };
      if (!schema) return viewsOf(store, settings);
      const { policy = defaultPolicy } = settings;
      return login.schemaOf(scope).pipe(
        switchMap((loaded) => viewsOf(store, { ...settings, policy: withOpenAPIKeyedLists(policy, loaded) })),
        startWith<EditorView<T>>({ status: 'loading' }),
        catchError((error: unknown, again$) => {
          if (!isKrmError(error)) throw error;
          const status = error.code === 'FORBIDDEN' ? 'forbidden' : 'failed';
          return reconnect$.pipe(
            take(1),
            switchMap(() => again$),
            startWith<EditorView<T>>({ status, error, store }),
          );
        }),
      );
    }),
  );
}

function namedViews<T extends Resource>(
  store: LiveResourceStore<T>,
  editors: Editors<T>,
  persistence: DraftPersistence | undefined,
  name: string,
  reopen$: Observable<void>,
): Observable<EditorView<T>> {
  const stored$ = persistence?.state$ ?? EMPTY;
  // The stored draft of an object that has been replaced is restored after the replacement has arrived.
  const restored$ = stored$.pipe(
    pairwise(),
    filter(([before, after]) => after.restored.length > before.restored.length),
  );
  return merge(restored$, reopen$, of(undefined)).pipe(
    switchMap(() => lookUp(editors, name)),
    switchMap((found) =>
      merge(
        found.status === 'ready' ? found.editor.state$ : EMPTY,
        store.connection$,
        editors.unsaved$,
        stored$,
      ).pipe(map(() => ({ ...viewOf(found, store, editors), persistence: persistence?.state }))),
    ),
  );
}

/** Unsaved edits come first, so that a person who returns finds them even if the object has been replaced. */
function lookUp<T>(editors: Editors<T>, name: string): Observable<EditorLookup<T>> {
  return defer(() => {
    const editor = editors.get(editors.unsaved[0] ?? '');
    return editor ? of({ status: 'ready', editor } as const) : editors.byName$({ name });
  });
}

function viewOf<T extends Resource>(
  found: EditorLookup<T>,
  store: LiveResourceStore<T>,
  editors: Editors<T>,
): EditorView<T> {
  const { connection } = store;
  const common = { store, connection, error: 'error' in connection ? connection.error : undefined };
  if (found.status !== 'ready') {
    const forbidden = found.status === 'failed' && found.error.code === 'FORBIDDEN';
    return { ...common, status: forbidden ? 'forbidden' : found.status };
  }
  const { editor } = found;
  const { state } = editor;
  const status = !state.removed ? 'ready' : state.removed.replacedBy ? 'replaced' : 'deleted';
  return {
    ...common,
    status,
    editor,
    state,
    unsaved: editors.unsaved.includes((state.server as Resource).metadata?.uid ?? ''),
  };
}
