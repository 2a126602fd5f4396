import { Observable, defaultIfEmpty, filter, from, last, mergeMap, take } from 'rxjs';
import type { Resource } from '../api/kubernetes/object.js';
import type { Scope } from '../api/kubernetes/scope.js';
import { type Editors, conditionalEditors } from '../editor/conditional-editors.js';
import { draftAccessOf } from '../editor/draft-access.js';
import type { EditorOptions } from '../editor/options.js';
import type { StorePool } from '../store/pool/store-pool.js';

/**
 * Editors that nobody else uses, on the pool's store for a scope. They outlast the subscription for as long as a
 * save is under way, so that a dialog may commit and close at once.
 */
export function privateEditors<T extends Resource>(
  pool: StorePool<Resource>,
  scope: Scope,
  options: EditorOptions,
): Observable<Editors<T>> {
  return new Observable((subscriber) => {
    const { store, release } = pool.acquire<T>(scope);
    let editors: Editors<T> | undefined;
    subscriber.add(() =>
      savesEnded(editors).subscribe(() => {
        editors?.close();
        release();
      }),
    );
    subscriber.next((editors = conditionalEditors(store, options)));
  });
}

/** Emits once, when none of these editors is saving. */
function savesEnded<T>(editors: Editors<T> | undefined): Observable<unknown> {
  const unsaved = editors?.unsaved.flatMap((uid) => editors.get(uid) ?? []) ?? [];
  return from(unsaved).pipe(
    mergeMap((editor) =>
      draftAccessOf(editor).saving$.pipe(
        filter((saving) => !saving),
        take(1),
      ),
    ),
    defaultIfEmpty(false),
    last(),
  );
}
