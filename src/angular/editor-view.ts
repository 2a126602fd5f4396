import { EMPTY, type Observable, defer, map, merge, of, startWith, switchMap } from 'rxjs';
import { KrmError } from '../api/error.js';
import type { Resource } from '../api/kubernetes/object.js';
import type { Scope } from '../api/kubernetes/scope.js';
import type { EditorLookup } from '../editor/by-name.js';
import type { Editors } from '../editor/conditional-editors.js';
import type { Editor } from '../editor/editor.js';
import type { EditorState } from '../editor/state.js';
import type { LiveResourceStore } from '../store/live-resource-store.js';
import type { ConnectionState } from '../streams/events.js';
import type { Login } from './login.js';

/** What an editor has to show. With `ready`, `deleted` and `replaced` there is a draft. */
export type EditorStatus =
  'idle' | 'loading' | 'not-found' | 'forbidden' | 'failed' | 'ready' | 'deleted' | 'replaced';

/** One named object's editor and connection, at one moment. */
export interface EditorView<T extends Resource> {
  readonly status: EditorStatus;
  readonly error?: KrmError | undefined;
  readonly store?: LiveResourceStore<T>;
  readonly connection?: ConnectionState;
  readonly editor?: Editor<T>;
  readonly state?: EditorState<T>;
  readonly unsaved?: boolean;
}

/** Finds the object that a scope names, and again at each `reopen$`. */
export function editorViews<T extends Resource>(
  login: Login,
  scope: Scope,
  reopen$: Observable<void>,
): Observable<EditorView<T>> {
  const { name } = scope;
  if (!name) throw new KrmError('SCOPE_INVALID', 'injectEditor() needs a scope with a name.');
  return login.pool.store$<T>(scope).pipe(
    switchMap((store) => {
      const editors = login.editorsOf(store);
      return reopen$.pipe(
        startWith(undefined),
        switchMap(() => lookUp(editors, name)),
        switchMap((found) =>
          merge(
            found.status === 'ready' ? found.editor.state$ : EMPTY,
            store.connection$,
            editors.unsaved$,
          ).pipe(map(() => viewOf(found, store, editors))),
        ),
      );
    }),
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
