import type { Cause, KrmError } from '../../api/error.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { type Draft, cleanDraft, hasChanges } from '../../draft/draft.js';
import { type Conflict, type Review, conflictsOf } from '../../draft/review.js';
import type { SettleRules } from '../../draft/settle.js';
import { type Submission, pendingWrite } from '../../draft/unsettled-write.js';
import type { Path } from '../../json/path.js';
import type { Settings } from '../options.js';
import type { Blocker, LastSave, Phase, SaveOutcome } from '../outcome.js';

/** All that is known about editing one object. Only `reduce` makes the next one. */
export interface SessionState {
  readonly settings: Settings;
  readonly draft: Draft;
  readonly live: boolean;
  readonly removed?: { readonly replacedBy?: string } | undefined;

  /** Nothing is written until a read succeeds, or the overdue echo comes after all. */
  readonly owesRead: boolean;
  readonly reading: boolean;
  /** The failed precondition that the read in flight is to explain. */
  readonly rejection?: KrmError | undefined;

  /** The commits that have not ended, in turn. */
  readonly commits: readonly WaitingCommit[];
  /** How many autosaves are running. */
  readonly autosaves: number;

  /** The latest write, which `causes`, `notKept` and `lastSave` are about. */
  readonly lastWrite?: Submission | undefined;
  /** The server has held all of its values, at some time before its answer was explained. */
  readonly lastWriteShowed?: boolean;
  readonly causes: readonly Cause[];
  readonly notKept: readonly Path[];
  readonly lastSave?: LastSave | undefined;
  readonly outcome?: SaveOutcome | undefined;
}

/** One call of `commit`. */
export interface WaitingCommit {
  readonly ticket: symbol;
  /** What is left of the draft that it was asked to save. */
  readonly asked: Draft;
  /** The latest write, if `save()` sent that after the call. */
  readonly laterSave?: Submission | undefined;
}

/** The state of a session in which nothing has happened. */
export function initialState(settings: Settings, object: KrmObject): SessionState {
  return {
    settings,
    draft: cleanDraft(settings.policy, object, settings.omitted),
    live: false,
    owesRead: false,
    reading: false,
    commits: [],
    autosaves: 0,
    causes: [],
    notKept: [],
  };
}

/** Where saving stands. */
export function phaseOf({ draft, reading, owesRead }: SessionState): Phase {
  const write = pendingWrite(draft.writes);
  if (write?.status === 'in-flight') return 'writing';
  if (reading) return 'reading';
  if (owesRead) return 'unconfirmed';
  return write ? 'awaiting-echo' : 'idle';
}

/** How writes settle now. Under autosave, typing during a save is the usual thing. */
export function rulesOf({ settings, autosaves }: SessionState): SettleRules {
  return { lateTyping: autosaves > 0 ? 'keep' : settings.lateTyping, dropNotKept: settings.dropNotKept };
}

/** The conflicts that the person has to resolve. */
export function openConflicts(state: SessionState, review?: Review): Conflict[] {
  return conflictsOf(state.draft, rulesOf(state).lateTyping, review);
}

/** Why `confirm()` would send nothing now. */
export function readBlocker(state: SessionState): Blocker | undefined {
  const phase = phaseOf(state);
  if (phase === 'writing' || phase === 'reading') return 'busy';
  if (state.removed) return 'unavailable';
  return state.live ? undefined : 'recovering';
}

/** Why `save()` would send nothing now, neither the write nor an owed read. */
export function saveBlocker(state: SessionState, conflicts = openConflicts(state)): Blocker | undefined {
  const blocker = readBlocker(state);
  if (blocker) return blocker;
  if (conflicts.length > 0) return 'draft-conflict';
  return phaseOf(state) === 'idle' && !hasChanges(state.draft) ? 'unchanged' : undefined;
}

/** True while leaving would lose typing, or the knowledge of what a write did. */
export function isUnsaved(state: SessionState): boolean {
  const { typed, writes } = state.draft;
  if (hasChanges(state.draft)) return true;
  if (state.removed) return phaseOf(state) === 'writing';
  // A mark without an edit holds a field against a write that may still land.
  return typed.length > 0 || writes.some((write) => write.status !== 'unknown' || !write.checked);
}
