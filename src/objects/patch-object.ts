import type { Observable } from 'rxjs';
import { KrmError } from '../api/error.js';
import type { KrmObject } from '../api/kubernetes/object.js';
import type { EditableResource } from '../api/kubernetes/partial-metadata.js';
import { conditionalEditors } from '../editor/conditional-editors.js';
import type { Editor } from '../editor/editor.js';
import type { EditorOptions } from '../editor/options.js';
import { type CommitOptions, type CommitOutcome, commit } from '../editor/workflows/commit.js';
import type { DeepReadonly } from '../json/value.js';
import type { LiveResourceStore } from '../store/live-resource-store.js';
import { refuseDryRun } from './single-write.js';

/** Options of `patchObject`: those of `conditionalEditors` and those of `commit`. */
export interface PatchOptions extends EditorOptions, CommitOptions {}

/**
 * A button's action: makes some edits in a draft of its own, and commits them. What has been typed into any other
 * editor of the object stays there, unsent. Like `commit`, it starts at once and replays one outcome. The draft ends
 * with that outcome, so edits that were not written are not kept.
 *
 * `edit` runs once, during the call, on the store's present version of the object. It must be synchronous. If it
 * throws, so does this call, and nothing is sent.
 *
 * `unavailable` says that the store lacks the object, which it also does until its watch has brought it. After
 * `createObject`, or on a store that is still loading, `waitFor` the object first. `unchanged` is judged by the store's
 * version too, which may be out of date unless the store is `live`.
 *
 * After `draft-conflict` or `unknown`, look at the object in the store before you offer the button again.
 *
 * @example
 * ```ts
 * import { type KrmObject, type LiveResourceStore, patchObject } from 'krm-rx';
 *
 * declare const cronJobs: LiveResourceStore;
 * declare const cronJob: KrmObject;
 *
 * patchObject(cronJobs, cronJob, (editor) => editor.set(['spec', 'suspend'], true)).subscribe((outcome) => {
 *   console.log(outcome.type === 'committed' ? 'Suspended' : outcome.type);
 * });
 * ```
 */
export function patchObject<T extends EditableResource = KrmObject>(
  store: LiveResourceStore<T>,
  object: NoInfer<T | DeepReadonly<T>>,
  edit: (editor: Editor<T>) => void,
  options: PatchOptions = {},
): Observable<CommitOutcome<T>> {
  refuseDryRun(options, 'patchObject() has no dry run. Use preview() on an editor.');
  const editors = conditionalEditors(store, options);
  try {
    const editor = editors.open(object);
    applyNow(editor, edit);
    const outcome$ = commit(editor, options);
    outcome$.subscribe(() => editors.close());
    return outcome$;
  } catch (error) {
    editors.close();
    throw error;
  }
}

/** In a batch, `edit` cannot start a save of its own. */
function applyNow<T>(editor: Editor<T>, edit: (editor: Editor<T>) => unknown): void {
  // The edits after an `await` would come too late, and the rest would be written without them.
  if (typeof edit !== 'function' || editor.batch(() => edit(editor)) instanceof Promise) {
    throw new KrmError(
      'INVALID_ARGUMENT',
      'patchObject() takes a synchronous function that makes the edits.',
    );
  }
}
