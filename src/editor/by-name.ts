import {
  type Observable,
  concat,
  distinctUntilChanged,
  filter,
  ignoreElements,
  map,
  merge,
  of,
  switchMap,
  takeWhile,
} from 'rxjs';
import type { KrmError } from '../api/error.js';
import type { KrmObject } from '../api/kubernetes/object.js';
import type { LiveResourceStore } from '../store/live-resource-store.js';
import { coreOf } from '../store/store-core.js';
import type { Editor } from './editor.js';

/** How far the search for a named object has come. */
export type EditorLookup<T = KrmObject> =
  | { readonly status: 'loading' }
  | { readonly status: 'not-found' }
  | { readonly status: 'failed'; readonly error: KrmError }
  | { readonly status: 'ready'; readonly editor: Editor<T> };

/** Asks `find` whenever the answer may have changed, until it gives an editor. It then stays on that one. */
export function lookUp<T>(
  store: LiveResourceStore,
  find: () => Editor<T> | undefined,
): Observable<EditorLookup<T>> {
  const lookup = (): EditorLookup<T> => {
    const editor = find();
    if (editor) return { status: 'ready', editor };
    const { connection, synced } = coreOf(store);
    if (connection.status === 'terminal') return { status: 'failed', error: connection.error };
    return { status: synced ? 'not-found' : 'loading' };
  };
  const arrivals$ = store.objectEvents$.pipe(filter(({ type }) => type === 'added'));
  return merge(store.connection$, arrivals$).pipe(
    map(lookup),
    distinctUntilChanged((a, b) => a.status === b.status),
    takeWhile(({ status }) => status !== 'ready', true),
    // Staying subscribed keeps the recovery copy from expiring under a page that shows it.
    switchMap((found) =>
      found.status === 'ready' ? concat(of(found), found.editor.state$.pipe(ignoreElements())) : of(found),
    ),
  );
}
