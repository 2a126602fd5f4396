import { touches, treeOf } from '../../draft/place.js';
import { withoutSubmitted } from '../../draft/still-submitted.js';
import { pendingWrite } from '../../draft/unsettled-write.js';
import type { Keys } from '../../json/path.js';
import { type Editor, sessionOf } from '../editor.js';
import type { EditSession } from '../session/edit-session.js';
import { phaseOf } from '../session/session-state.js';
import { checkSaved } from './check-saved.js';
import { withSaved } from './restored.js';
import type { SavedDraft } from './saved-draft.js';

/** How `restoreDraft` ended. Unless it is `restored`, nothing has changed. */
export type RestoreOutcome =
  /** `omitted` names the maps whose edits the export left out. */
  | { readonly type: 'restored'; readonly omitted: readonly Keys[] }
  /** The draft is of another UID, or of another version of the API. */
  | { readonly type: 'other-object' }
  /** The editor is saving, or has edits of its own in the same fields. */
  | { readonly type: 'busy' }
  /** It is no saved draft, or a later release wrote it. */
  | { readonly type: 'damaged' | 'newer-format' };

/**
 * Puts the result of `exportDraft` into an editor of the same object. It merges and conflicts with what the server
 * has done since, as if the page had stayed open, and a write that was in flight owes a read. `saved` is checked,
 * so it may come from anywhere.
 *
 * @example
 * ```ts
 * import { type Editor, restoreDraft } from 'krm-rx';
 *
 * declare const editor: Editor;
 *
 * const response = await fetch('/my-drafts/latest');
 * const { type } = restoreDraft(editor, await response.json());
 * if (type !== 'restored') console.warn(`The draft was not restored: ${type}`);
 * ```
 */
export function restoreDraft<T>(editor: Editor<T>, saved: unknown): RestoreOutcome {
  const session = sessionOf(editor);
  session.checkNotInBatch('restoreDraft()');
  const checked = checkSaved(saved);
  return typeof checked === 'string' ? { type: checked } : restoreInto(session, checked);
}

/** `restoreDraft` for a draft that has been checked. */
export function restoreInto(session: EditSession, saved: SavedDraft): RestoreOutcome {
  const state = session.current;
  const { server, redacted, edits, writes } = state.draft;
  const { uid, apiVersion, kind } = saved.object;
  if (uid !== session.uid || apiVersion !== server.apiVersion || kind !== server.kind)
    return { type: 'other-object' };
  const edited = treeOf(edits);
  const isSaving = phaseOf(state) !== 'idle' || writes.length + state.commits.length > 0;
  if (isSaving || session.closed || saved.fields.some(({ path }) => touches(edited, { path })))
    return { type: 'busy' };

  const draft = withSaved(state.draft, saved);
  const accepted = pendingWrite(draft.writes);
  const owesRead = saved.owesRead || draft.writes.some((write) => write !== accepted);
  const last = saved.writes.at(-1);
  // Of a write that was stored in part, no read could tell what became of it.
  const isWhole = saved.omitted.length === 0;
  const isKnown = isWhole && (last?.status === 'accepted' || last?.reported === true);
  session.core.queue.batch(() => {
    session.dispatch({
      type: 'restored',
      draft: accepted && state.removed && !last?.takenOut ? withoutSubmitted(draft, accepted) : draft,
      owesRead,
      lastWrite: isWhole && !last?.reported ? draft.writes.at(-1) : undefined,
      lastSave: owesRead && !isKnown ? 'unknown' : undefined,
    });
    // The object may be the echo of an accepted write, or show that an unanswered one can no longer land.
    if (!state.removed) session.dispatch({ type: 'object-changed', server, redacted });
  });
  return { type: 'restored', omitted: saved.omitted };
}
