import {
  AsyncSubject,
  type Observable,
  defaultIfEmpty,
  filter,
  finalize,
  map,
  merge,
  of,
  repeat,
  skip,
  switchMap,
  take,
  takeUntil,
  timer,
} from 'rxjs';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { refuseNearMisses } from '../../api/near-miss.js';
import { checkNumbers } from '../../api/options.js';
import { partToWrite } from '../../draft/asked.js';
import { type Draft, hasChanges } from '../../draft/draft.js';
import type { Path } from '../../json/path.js';
import { deepFreeze } from '../../json/share.js';
import type { DeepReadonly } from '../../json/value.js';
import { type Editor, sessionOf } from '../editor.js';
import type { SaveOutcome } from '../outcome.js';
import type { EditSession } from '../session/edit-session.js';
import { type SessionState, openConflicts, phaseOf } from '../session/session-state.js';
import { type EditorHolder, isHolder, withHeld } from './editor-holder.js';

/** Options of `commit`. */
export interface CommitOptions {
  /** How often to send again after a failed precondition that left no conflict. Default 3. */
  readonly staleRetries?: number | undefined;
  /** The longest wait for a chance to write, and again for the echo. Default 30,000. */
  readonly waitMs?: number | undefined;
}

/** How a `commit` ended. */
export type CommitOutcome<T = KrmObject> =
  /** The write was made. */
  | {
      readonly type: 'committed';
      /**
       * The store's object at the echo or the confirming read. It is absent when that was never seen: the object left,
       * the editors closed, `waitMs` ran out or the read failed.
       */
      readonly object?: DeepReadonly<T>;
      /** Fields that the server left as they were. Without `object` they are not known, and it is empty. */
      readonly notKept: readonly Path[];
      readonly warnings: readonly string[];
    }
  /** None of the edits was left to write. The server may have them from this commit's own request, sent twice. */
  | { readonly type: 'unchanged'; readonly object: DeepReadonly<T> }
  /**
   * As for `save()`. `recovering` and `busy` come after `waitMs` without a live watch or with another request still
   * unsettled, and nothing was written. `version-stale` says that the retries are used up.
   */
  | Exclude<SaveOutcome, { type: 'saved' | 'unchanged' | 'confirmed' }>;

/** A commit's next step: to write this part of the draft, or to end. */
type Step = { readonly type: 'write'; readonly part: Draft } | CommitOutcome;

interface Job {
  readonly session: EditSession;
  /** Finds this commit among the session's. They take turns, or an old value could follow a newer one. */
  readonly ticket: symbol;
  readonly waitMs: number;
}

// A read that the watch overtook is made again, but not in a tight loop.
const REREAD_MS = 250;

/**
 * Saves the edits that the draft has now, as soon as that is possible, and replays one outcome once the result is
 * known. It waits for a live watch and for earlier saves, and makes any read that is owed. It sends again only
 * after a failed precondition that left no conflict.
 *
 * - Like `save()`, it starts at once, and unsubscribing does not stop it. Closing the editors ends one that is
 *   waiting with `recovering`.
 * - To withdraw one that is waiting, `discard()` or `revert()` its edits. Typing there again does not bring them back.
 * - Later edits stay in the draft, unsent, even within the same list. A field that is typed into again is sent as it
 *   was at the call, and `lateTyping` decides what becomes of the typing. Typing the server's value withdraws its edit.
 * - A file or a list without keys is one value. If it has been typed into since the call, and can no longer be sent as
 *   it was, it stays in the draft with that typing. Under `withTextMerge` that goes only for each run of changed
 *   lines that clashes.
 * - Commits of one draft take turns, in the order of their calls.
 *
 * @example
 * ```ts
 * import { type Editor, commit } from 'krm-rx';
 *
 * declare const editor: Editor;
 * declare const dialog: HTMLDialogElement;
 *
 * commit(editor).subscribe(({ type }) => {
 *   if (type === 'committed' || type === 'unchanged') dialog.close();
 * });
 * ```
 */
export function commit<T>(
  editor: Editor<T> | EditorHolder<T>,
  options: CommitOptions = {},
): Observable<CommitOutcome<T>> {
  refuseNearMisses('the options of commit', options, { staleRetries: 'number', waitMs: 'number' });
  const { staleRetries = 3, waitMs = 30_000 } = options;
  checkNumbers({ staleRetries, waitMs });
  if (isHolder(editor)) return withHeld(editor, (held) => commit(held, options));
  const session = sessionOf(editor);
  session.checkNotInBatch('commit()');
  const ticket = Symbol('commit');
  const replay$ = new AsyncSubject<CommitOutcome>();
  session.dispatch({ type: 'commit-started', ticket });
  attempt({ session, ticket, waitMs }, staleRetries + 1).subscribe((outcome) =>
    // In one batch, so that the next commit cannot end before this one's caller has heard.
    session.core.queue.batch(() => {
      session.dispatch({ type: 'commit-ended', ticket });
      replay$.next(outcome);
      replay$.complete();
    }),
  );
  return replay$.asObservable() as Observable<CommitOutcome<T>>;
}

function attempt(job: Job, writesLeft: number): Observable<CommitOutcome> {
  const { session, ticket, waitMs } = job;
  const decided$ = session.states$.pipe(
    map(() => nextStep(session.current, ticket)),
    filter((step) => step !== undefined),
    defaultIfEmpty<Step, Step>({ type: 'recovering' }),
  );
  const overdue$ = timer(waitMs).pipe(
    map((): Step => ({ type: session.current.live ? 'busy' : 'recovering' })),
  );
  return merge(decided$, failedOwedRead(job), overdue$).pipe(
    take(1),
    switchMap((step): Observable<CommitOutcome> => {
      if (step.type !== 'write') return of(step);
      return writesLeft >= 1 ? write(job, step.part, writesLeft - 1) : of({ type: 'version-stale' });
    }),
  );
}

/** What a commit does in a state, or `undefined` while it has to wait. */
function nextStep(state: SessionState, ticket: symbol): Step | undefined {
  const [turn] = state.commits;
  if (turn?.ticket !== ticket) return undefined;
  if (state.removed) return { type: 'unavailable' };
  if (openConflicts(state).length > 0) return { type: 'draft-conflict' };
  if (phaseOf(state) !== 'idle') return undefined;
  const part = partToWrite(turn.asked, state.draft);
  if (!hasChanges(part)) return { type: 'unchanged', object: part.server };
  return state.live ? { type: 'write', part } : undefined;
}

function write(job: Job, part: Draft, writesLeft: number): Observable<CommitOutcome> {
  const { session } = job;
  // Kept from before the write, because the next one may start, and clear `notKept`, before this one reports.
  const settled$ = new AsyncSubject<SessionState>();
  const watching = session.states$
    .pipe(
      skip(1),
      filter(
        (state) => phaseOf(state) === 'idle' || (state.removed !== undefined && phaseOf(state) !== 'writing'),
      ),
      take(1),
    )
    .subscribe(settled$);
  return session.save(part).pipe(
    switchMap((outcome): Observable<CommitOutcome> => {
      if (outcome.type === 'saved') return resultOf(job, outcome.warnings, settled$);
      // The server has the values, so the next attempt finds nothing to write. A colleague may have written them.
      if (outcome.type === 'confirmed') return attempt(job, writesLeft);
      return writesLeft >= 1 && mayResend(outcome) ? attempt(job, writesLeft) : of(outcome as CommitOutcome);
    }),
    finalize(() => watching.unsubscribe()),
  );
}

/** True where the write failed its precondition. The next attempt ends at once if a conflict remains. */
function mayResend({ type }: SaveOutcome): boolean {
  return type === 'version-stale' || type === 'recovering' || type === 'draft-conflict';
}

/** Waits for the echo of an accepted write. Whatever goes wrong from here on, the write has been made. */
function resultOf(
  job: Job,
  warnings: readonly string[],
  settled$: Observable<SessionState>,
): Observable<CommitOutcome> {
  const unseen = { type: 'committed', notKept: [], warnings } as const;
  const result$ = settled$.pipe(
    map(({ draft, notKept, removed }) =>
      removed ? unseen : { ...unseen, object: draft.server, notKept: deepFreeze([...notKept]) },
    ),
    defaultIfEmpty(unseen),
  );
  return merge(result$, failedOwedRead(job).pipe(map(() => unseen))).pipe(
    take(1),
    takeUntil(timer(job.waitMs)),
    defaultIfEmpty(unseen),
  );
}

/** In its turn, a commit makes each read that falls due. This emits only when one shows that waiting is no use. */
function failedOwedRead({ session, ticket }: Job): Observable<CommitOutcome> {
  const isDue = (state: SessionState): boolean =>
    state.commits[0]?.ticket === ticket && state.live && !state.removed && phaseOf(state) === 'unconfirmed';
  return session.states$.pipe(
    filter(() => isDue(session.current)),
    take(1),
    switchMap(() => session.confirm()),
    repeat({ delay: REREAD_MS }),
    filter((outcome) => outcome.type === 'read-failed' || outcome.type === 'unavailable'),
  );
}
