import type { Cause } from '../api/error.js';
import type { KrmObject, Redaction } from '../api/kubernetes/object.js';
import { type Change, type Conflict, changedEdits, changesOf, patchOf } from '../draft/review.js';
import type { MergePatch } from '../json/merge-patch.js';
import type { Path } from '../json/path.js';
import { share } from '../json/share.js';
import type { DeepReadonly } from '../json/value.js';
import { openConflicts, planConfirm, planSave } from './session/decisions.js';
import { type Machine, submittedEdits } from './session/machine.js';
import type { SaveOutcome } from './outcome.js';

/** All that a page needs to show one editor. It is frozen, and shares its unchanged parts with the state before. */
export interface EditorState<T = KrmObject> {
  /** The object as the store holds it, or held it last. */
  readonly server: DeepReadonly<T>;
  /** The server's object with the edits applied. Without changes it is `server` itself. */
  readonly draft: DeepReadonly<T>;
  /** The values that a gateway withholds. They are absent from `server` and read-only. */
  readonly redacted: readonly Redaction[];
  /** Each difference between `draft` and `server`, those in conflict included. */
  readonly changes: readonly Change[];
  /** The changes that need `revert` or `keepLocal` before a save. */
  readonly conflicts: readonly Conflict[];
  /** The changes as a merge patch, without preconditions. */
  readonly patch: MergePatch | null;
  /** Why the last save was refused. Editing a field clears its causes. */
  readonly causes: readonly Cause[];
  /** Fields that the last save submitted and the server left as they were. They stay dirty. */
  readonly notKept: readonly Path[];
  /** Where saving stands. In `awaiting-echo` and `unconfirmed`, `save()` reads and does not write. */
  readonly phase: 'idle' | 'writing' | 'awaiting-echo' | 'unconfirmed' | 'reading';
  /** True when `save()` would send a request, be it the write or an owed read. */
  readonly canSave: boolean;
  /** How the last save or confirm ended. */
  readonly outcome?: SaveOutcome;
  /** Set once the object has left the store. `draft` and `changes` are then the recovery copy. */
  readonly removed?: { readonly replacedBy?: string };
}

/** The state that a machine shows. It is `previous` itself when nothing in it changed. */
export function stateOf(machine: Machine, previous?: EditorState): EditorState {
  const { draft, progress, causes, notKept, outcome, removed } = machine;
  const state: EditorState = {
    server: draft.server,
    draft: draft.value,
    ...share(previous, {
      redacted: draft.redacted,
      changes: changesOf(draft),
      conflicts: openConflicts(machine),
      patch: patchOf(draft),
      causes,
      notKept,
      ...(removed && { removed }),
    }),
    // The read stays owed in case the object returns, but meanwhile there is nothing to confirm.
    phase: removed && planConfirm(machine) !== 'busy' ? 'idle' : progress.phase,
    canSave: ['write', 'read'].includes(planSave(machine)),
    ...(outcome && { outcome }),
  };
  const keys = Object.keys({ ...previous, ...state }) as (keyof EditorState)[];
  return previous && keys.every((key) => previous[key] === state[key]) ? previous : Object.freeze(state);
}

/** True while leaving would lose edits, or the knowledge of what a write did. */
export function isUnsaved(machine: Machine): boolean {
  const unsettled = machine.removed
    ? machine.progress.phase === 'writing'
    : submittedEdits(machine).length > 0;
  return unsettled || changedEdits(machine.draft).length > 0;
}
