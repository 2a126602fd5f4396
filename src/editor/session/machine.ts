import type { Cause } from '../../api/error.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { isAtLeast, isOlder } from '../../api/kubernetes/version.js';
import { revertField } from '../../draft/actions.js';
import { dropSubmitted, settleEcho } from '../../draft/echo.js';
import type { Draft, Edit } from '../../draft/edit.js';
import { reconcile } from '../../draft/reconcile.js';
import { equal } from '../../json/equal.js';
import { type Path, readPath, startsWith } from '../../json/path.js';
import { guardsHold } from '../write/field-guards.js';
import type { Settings } from '../options.js';
import type { SaveOutcome } from '../outcome.js';
import { writeOf } from './write-of.js';

/** A write that the server accepted, until its echo. A write is held as the draft that it submitted. */
export interface Receipt {
  readonly sent: Draft;
  /** The version that the write made, if the response gave it. */
  readonly version: string | undefined;
}

/** Where the saving of one object stands. */
export type Progress =
  | { readonly phase: 'idle'; readonly receipt?: undefined }
  /** `seen` holds each version since the one that was sent, because an echo can beat the response. */
  | {
      readonly phase: 'writing';
      readonly sent: Draft;
      readonly seen: readonly KrmObject[];
      readonly receipt?: undefined;
    }
  | { readonly phase: 'awaiting-echo'; readonly receipt: Receipt }
  | { readonly phase: 'unconfirmed'; readonly receipt?: Receipt | undefined }
  | { readonly phase: 'reading'; readonly owed: boolean; readonly receipt?: Receipt | undefined };

/** All that is known about editing one object. Each step gives a new machine. */
export interface Machine {
  readonly settings: Settings;
  readonly draft: Draft;
  readonly progress: Progress;
  /** Writes of unknown outcome that could still land. */
  readonly doubted: readonly Draft[];
  readonly live: boolean;
  readonly removed?: { readonly replacedBy?: string } | undefined;
  readonly causes: readonly Cause[];
  readonly notKept: readonly Path[];
  readonly outcome?: SaveOutcome | undefined;
}

/** No write is under way and no read is owed. */
export const IDLE: Progress = { phase: 'idle' };

/** The write that is in flight or waiting for its echo. */
export function pendingWrite({ progress }: Machine): Draft | undefined {
  return progress.phase === 'writing' ? progress.sent : progress.receipt?.sent;
}

/** The edits of every write that is not settled. */
export function submittedEdits(machine: Machine): Edit[] {
  return [pendingWrite(machine), ...machine.doubted].flatMap((sent) => sent?.edits ?? []);
}

/** True when two drafts hold the same at a path, or there is no path to compare. */
export function sameAt(path: Path | undefined, a: Draft, b: Draft): boolean {
  return !path || equal(readPath(a.value, path), readPath(b.value, path));
}

/** The machine after a person's action. What the last save said about a field goes when that field changes. */
export function edited(machine: Machine, draft: Draft): Machine {
  const same = (path?: Path): boolean => sameAt(path, machine.draft, draft);
  return {
    ...machine,
    draft,
    causes: machine.causes.filter(({ path }) => same(path)),
    notKept: machine.notKept.filter((path) => same(path)),
  };
}

/** Moves to `progress`, and reconciles the draft, with any new server object, against the writes still unsettled. */
export function reconciled(
  before: Machine,
  progress = before.progress,
  next: Pick<Draft, 'server' | 'redacted'> = before.draft,
): Machine {
  const machine = { ...before, progress };
  const owed = progress.phase === 'unconfirmed' || progress.phase === 'reading';
  // Under 'fields' a new version does not stop a write from landing, so there the doubt lasts until the read.
  const doubted = machine.doubted.filter(
    (sent) =>
      versionOf(sent.server) === versionOf(next.server) ||
      (owed && machine.settings.precondition === 'fields' && guardsHold(writeOf(sent), next.server)),
  );
  const draft = reconcile(
    machine.draft,
    submittedEdits({ ...machine, doubted }),
    next,
    submittedEdits(before),
  );
  const notKept = draft.edits
    .map(({ path }) => path)
    .filter((path) => machine.notKept.some((whole) => startsWith(path, whole)));
  return { ...machine, draft, doubted, notKept };
}

/** The machine after the store took a new state of the object. */
export function serverChanged(before: Machine, next: Pick<Draft, 'server' | 'redacted'>): Machine {
  const machine = reconciled({ ...before, removed: undefined }, before.progress, next);
  const { progress } = machine;
  if (progress.phase !== 'writing') return settleIfEchoed(machine, [next.server]);
  return { ...machine, progress: { ...progress, seen: [...progress.seen, next.server] } };
}

/** The machine after the object left the store. Its draft is now the recovery copy. */
export function objectRemoved(before: Machine, replacedBy: string | undefined): Machine {
  // The write that removes the last finalizer keeps its version, so it looked as if it had not been kept.
  const written = before.draft.server.metadata.deletionTimestamp ? before.notKept : [];
  const draft = written.reduce((rest, path) => revertField(rest, [], path), before.draft);
  return settleIfEchoed({ ...edited(before, draft), removed: replacedBy ? { replacedBy } : {} }, []);
}

/** Settles an accepted write once the draft's server object includes it. `seen` may hold the echo itself. */
export function settleIfEchoed(machine: Machine, seen: readonly KrmObject[]): Machine {
  const { receipt } = machine.progress;
  if (!receipt) return machine;
  const echo = seen.find((object) => versionOf(object) === receipt.version);
  return echo || machine.removed || isPast(receipt, machine) ? settle(machine, receipt, echo) : machine;
}

/** Settles an accepted write against a server object that is known to include it. */
export function settle(machine: Machine, { sent }: Receipt, echo?: KrmObject): Machine {
  const { draft, settings } = machine;
  // The receipt stays, because an object that has only left a selector can return with the echo still to come.
  if (machine.removed) return { ...machine, draft: dropSubmitted(draft, sent) };
  const progress: Progress = machine.progress.phase === 'reading' ? { phase: 'reading', owed: false } : IDLE;
  const { edits, notKept } = settleEcho(draft, sent, echo, settings.lateTyping);
  return reconciled({ ...machine, progress, draft: { ...draft, edits }, notKept });
}

function isPast({ sent, version }: Receipt, { draft, settings }: Machine): boolean {
  const held = versionOf(draft.server);
  if (version && isAtLeast(held, version)) return true;
  // A write that required a version is what came next after it. Under 'fields', others can come between.
  const from = versionOf(sent.server);
  return settings.precondition === 'version' && held !== from && !isOlder(held, version ?? from);
}

function versionOf(object: KrmObject): string {
  return object.metadata.resourceVersion;
}
