import type { Cause } from '../api/error.js';
import type { KrmObject, Redaction } from '../api/kubernetes/object.js';
import { withNewValues } from '../draft/replacements.js';
import { type Change, type Conflict, type Review, withReplacements } from '../draft/review.js';
import type { MergePatch } from '../json/merge-patch.js';
import type { Path } from '../json/path.js';
import { share } from '../json/share.js';
import type { DeepReadonly } from '../json/value.js';
import type { Phase, SaveOutcome } from './outcome.js';
import {
  type SessionState,
  openConflicts,
  phaseOf,
  readBlocker,
  saveBlocker,
} from './session/session-state.js';

/** All that a page needs to show one editor. It is frozen, and shares its unchanged parts with the state before. */
export interface EditorState<T = KrmObject> {
  /** The object as the store holds it, or held it last. */
  readonly server: DeepReadonly<T>;
  /** The server's object with the edits applied. Without changes it is `server` itself. */
  readonly draft: DeepReadonly<T>;
  /** The values that a gateway withholds. They are absent from `server`, and only `replaceRedacted` writes them. */
  readonly redacted: readonly Redaction[];
  /** Each difference between `draft` and `server`, those in conflict included. */
  readonly changes: readonly Change[];
  /**
   * The changes that need `revert` or `keepLocal` before a save. Further typing does not resolve one. It also clears
   * when the server reaches the draft's value or returns to the base. An edit of a field that has become read-only is
   * a conflict too, which only `revert` resolves.
   */
  readonly conflicts: readonly Conflict[];
  /** The changes as a merge patch, without preconditions. */
  readonly patch: MergePatch | null;
  /**
   * Why the last save was refused, by field. A cause on a field that was written stands until that field changes. Any
   * other can come from a rule across fields, so it goes as soon as one of the refused values does.
   */
  readonly causes: readonly Cause[];
  /**
   * Fields that the last save submitted and the server left as they were, or dropped from a list item. That also
   * happens to `2048Mi` typed over `2Gi`, and to the removal of a field that has a default. They stay dirty, unless
   * `dropNotKept` is set.
   *
   * - A list without keys is one value, so a field that it keeps is named only if all of that list is as it was.
   * - If the echo is missed and no response is at hand, as through a gateway or after a reload, a value that a
   *   colleague has put back looks the same.
   */
  readonly notKept: readonly Path[];
  /**
   * Where saving stands.
   *
   * - `idle`: nothing is under way, and `save()` writes.
   * - `writing`, `reading`: that request is in flight, and `save()` answers `busy`.
   * - `awaiting-echo`: the write was accepted, and the watch has not delivered it yet. `save()` reads.
   * - `unconfirmed`: a read is owed, and `save()` makes it.
   */
  readonly phase: 'idle' | 'writing' | 'awaiting-echo' | 'unconfirmed' | 'reading';
  /** True when `save()` would send a request, be it the write or an owed read. */
  readonly canSave: boolean;
  /** Why `canSave` is false: the `type` of the outcome that `save()` would give at once. */
  readonly blockedBy?: 'busy' | 'unavailable' | 'recovering' | 'draft-conflict' | 'unchanged' | undefined;
  /**
   * What is known of the last save, once its echo, its refusal or a read has come. After a lost answer it says
   * which of the sent values the server holds, whoever wrote them. It stays `unknown` if the read finds other values
   * in their place. The person's next action clears it, except while it is `unknown`.
   */
  readonly lastSave?: 'stored' | 'partly-stored' | 'not-stored' | 'unknown' | undefined;
  /** How the last save or confirm ended. */
  readonly outcome?: SaveOutcome;
  /**
   * Set once the object has left the store, with `replacedBy` if another UID has its name. `draft` and `changes` are
   * then the recovery copy. `discard()` ends that, and so do 15 minutes in which nobody is subscribed. If the same UID
   * comes back, the edits are merged with it. A new object of the same name starts clean.
   */
  readonly removed?: { readonly replacedBy?: string };
}

/** What a session shows. It is `previous` itself when nothing in it changed. */
export function stateOf(session: SessionState, review: Review, previous?: EditorState): EditorState {
  const { draft, causes, notKept, lastSave, outcome, removed } = session;
  const conflicts = openConflicts(session, review);
  const blockedBy = saveBlocker(session, conflicts);
  const { changes, patch } = withReplacements(review, draft);
  const documents = { draft: withNewValues(draft.mine, draft.replacements), patch };
  const state: EditorState = {
    server: draft.server,
    // With replacements these are made anew each time. Without, they keep their identity by themselves.
    ...(draft.replacements.length > 0 ? share(previous, documents) : documents),
    ...share(previous, {
      redacted: draft.redacted,
      changes,
      conflicts,
      causes,
      notKept,
      ...(removed && { removed }),
    }),
    phase: shownPhase(session),
    canSave: !blockedBy,
    ...(blockedBy && { blockedBy }),
    ...(lastSave && { lastSave }),
    ...(outcome && { outcome }),
  };
  const keys = Object.keys({ ...previous, ...state }) as (keyof EditorState)[];
  return previous && keys.every((key) => previous[key] === state[key]) ? previous : Object.freeze(state);
}

/** The phase that an editor shows. A read stays owed in case a removed object returns, but cannot be made meanwhile. */
export function shownPhase(session: SessionState): Phase {
  return readBlocker(session) === 'unavailable' ? 'idle' : phaseOf(session);
}
