import type { KrmError } from '../../api/error.js';
import { isAsSubmitted, isSubmitted } from '../../draft/echo.js';
import type { Draft } from '../../draft/edit.js';
import { type Conflict, changedEdits, conflictsOf } from '../../draft/review.js';
import type { ReadResult } from '../../store/guarded-read.js';
import { refusalStands, verdictOn } from '../write/verdict.js';
import {
  IDLE,
  type Machine,
  type Receipt,
  pendingWrite,
  reconciled,
  settle,
  settleIfEchoed,
  sameAt,
} from './machine.js';
import type { SaveOutcome } from '../outcome.js';
import { writeOf } from './write-of.js';

/** What a call does: it sends a request, or ends at once with this outcome. */
export type Plan = 'write' | 'read' | 'busy' | 'unavailable' | 'recovering' | 'draft-conflict' | 'unchanged';

/** A machine at the end of a save or a confirm. */
export type Concluded = Machine & { readonly outcome: SaveOutcome };

/** A write that failed its precondition, while the read that explains it is made. */
export interface Rejection {
  readonly sent: Draft;
  readonly error: KrmError;
}

/** The conflicts to show. A field that is being saved has none with what may be its own echo. */
export function openConflicts(machine: Machine): Conflict[] {
  const sent = pendingWrite(machine);
  const excuses = machine.settings.lateTyping === 'keep' ? isSubmitted : isAsSubmitted;
  return conflictsOf(machine.draft, sent && ((edit) => excuses(edit, sent)));
}

/** What `confirm()` would do now. */
export function planConfirm({ progress, removed, live }: Machine): Plan {
  if (progress.phase === 'writing' || progress.phase === 'reading') return 'busy';
  if (removed) return 'unavailable';
  return live ? 'read' : 'recovering';
}

/** What `save()` would do now. */
export function planSave(machine: Machine): Plan {
  const plan = planConfirm(machine);
  if (plan !== 'read') return plan;
  if (openConflicts(machine).length > 0) return 'draft-conflict';
  if (machine.progress.phase !== 'idle') return 'read';
  return changedEdits(machine.draft).length > 0 ? 'write' : 'unchanged';
}

/** The machine once `sent` is on its way. */
export function writeStarted(machine: Machine, sent: Draft): Machine {
  return { ...machine, progress: { phase: 'writing', sent, seen: [sent.server] }, causes: [], notKept: [] };
}

/** The machine after a 2xx. */
export function writeAccepted(machine: Machine, receipt: Receipt, warnings: readonly string[]): Concluded {
  const seen = machine.progress.phase === 'writing' ? machine.progress.seen : [];
  const waiting: Machine = { ...machine, progress: { phase: 'awaiting-echo', receipt } };
  return { ...settleIfEchoed(waiting, seen), outcome: { type: 'saved', warnings } };
}

/** The machine after a write that may or may not have been made. */
export function writeUnknown(machine: Machine, sent: Draft, error: KrmError): Concluded {
  const doubting: Machine = {
    ...machine,
    progress: { phase: 'unconfirmed' },
    doubted: [...machine.doubted, sent],
  };
  return { ...reconciled(doubting), outcome: { type: 'unknown', error } };
}

/** The machine after a write that was definitely not made. */
export function writeRefused(machine: Machine, sent: Draft, error: KrmError): Concluded {
  const next = reconciled(machine, IDLE);
  if (verdictOn(error, machine.settings.precondition) === 'gone')
    return { ...next, outcome: { type: 'unavailable' } };
  // A cause is about the value that was sent, not about what has been typed there since.
  const causes = error.causes.filter(({ path }) => sameAt(path, sent, next.draft));
  return { ...next, causes, outcome: { type: 'refused', error } };
}

/** True for a refusal which says that the object is not as the draft assumed. */
export function failedPrecondition({ settings }: Machine, error: KrmError): boolean {
  return ['stale', 'maybe-stale'].includes(verdictOn(error, settings.precondition));
}

/** The machine once a guarded read is on its way. */
export function readStarted(machine: Machine): Machine {
  const { phase, receipt } = machine.progress;
  return reconciled(machine, { phase: 'reading', owed: phase !== 'idle', receipt });
}

/** The machine after a guarded read, whose answer the store has already applied. */
export function readEnded(machine: Machine, result: ReadResult, rejection?: Rejection): Concluded {
  const { progress } = machine;
  if (result.type !== 'confirmed') {
    const owed = progress.phase === 'reading' && progress.owed;
    return {
      ...machine,
      progress: owed ? { phase: 'unconfirmed', receipt: progress.receipt } : IDLE,
      outcome: result,
    };
  }

  const next = reconciled(progress.receipt ? settle(machine, progress.receipt) : machine, IDLE);
  if (openConflicts(next).length > 0) return { ...next, outcome: { type: 'draft-conflict' } };
  if (!rejection) return { ...next, outcome: result };
  const { sent, error } = rejection;
  const unexplained = refusalStands(error, writeOf(sent), next.draft.server);
  return unexplained ? writeRefused(next, sent, error) : { ...next, outcome: { type: 'version-stale' } };
}
