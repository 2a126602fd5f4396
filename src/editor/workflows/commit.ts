import {
  AsyncSubject,
  EMPTY,
  type Observable,
  concat,
  defaultIfEmpty,
  defer,
  filter,
  finalize,
  ignoreElements,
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
import { checkNumbers } from '../../api/options.js';
import { askedPart } from '../../draft/asked-edits.js';
import type { Draft } from '../../draft/edit.js';
import type { Path } from '../../json/path.js';
import type { DeepReadonly } from '../../json/value.js';
import { openConflicts } from '../session/decisions.js';
import type { EditSession } from '../session/edit-session.js';
import { type Editor, sessionOf } from '../editor.js';
import type { Machine } from '../session/machine.js';
import type { SaveOutcome } from '../outcome.js';
import type { EditorState } from '../state.js';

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
      /** The store's object once it included the write. Absent when that was never seen. */
      readonly object?: DeepReadonly<T>;
      /** Fields that the server left as they were. Without `object` they are not known, and it is empty. */
      readonly notKept: readonly Path[];
      readonly warnings: readonly string[];
    }
  /** None of the edits was left to write. */
  | { readonly type: 'unchanged'; readonly object: DeepReadonly<T> }
  | Exclude<SaveOutcome, { type: 'saved' | 'unchanged' | 'confirmed' }>;

/** A commit's next step: to write this part of the draft, or to end. */
type Step = { readonly type: 'write'; readonly part: Draft } | CommitOutcome;

interface Job {
  readonly session: EditSession;
  readonly asked: Draft;
  readonly waitMs: number;
}

// A read that the watch overtook is made again, but not in a tight loop.
const REREAD_MS = 250;

/** The commits of each draft that have not ended. They take turns, or an old value could follow a newer one. */
const unfinished = /* @__PURE__ */ new WeakMap<EditSession, Set<Observable<unknown>>>();

/**
 * Saves the edits that the draft has now, as soon as that is possible, and replays one outcome once the
 * result is known. Like `save()`, it starts at once, and unsubscribing does not stop it.
 */
export function commit<T>(editor: Editor<T>, options: CommitOptions = {}): Observable<CommitOutcome<T>> {
  const { staleRetries = 3, waitMs = 30_000 } = options;
  checkNumbers({ staleRetries, waitMs });
  const session = sessionOf(editor);
  const queue = unfinished.get(session) ?? new Set();
  const turn$ = merge(...queue).pipe(ignoreElements());
  const replay$ = new AsyncSubject<CommitOutcome>();
  unfinished.set(session, queue.add(replay$));
  attempt({ session, asked: session.machine.draft, waitMs }, staleRetries, turn$)
    .pipe(finalize(() => queue.delete(replay$)))
    .subscribe(replay$);
  return replay$.asObservable() as Observable<CommitOutcome<T>>;
}

function attempt(job: Job, retries: number, turn$: Observable<never> = EMPTY): Observable<CommitOutcome> {
  const { session, asked, waitMs } = job;
  const decided$ = session.state$.pipe(
    map(() => nextStep(session.machine, asked)),
    filter((step) => step !== undefined),
    defaultIfEmpty<Step, Step>({ type: 'recovering' }),
  );
  const overdue$ = timer(waitMs).pipe(
    map((): Step => ({ type: session.machine.live ? 'busy' : 'recovering' })),
  );
  return merge(concat(turn$, merge(decided$, failedOwedRead(session))), overdue$).pipe(
    take(1),
    switchMap((step) => (step.type === 'write' ? write(job, step.part, retries) : of(step))),
  );
}

/** What a commit does with the machine as it is, or `undefined` while it has to wait. */
function nextStep(machine: Machine, asked: Draft): Step | undefined {
  const { draft, progress, removed, live } = machine;
  if (removed) return { type: 'unavailable' };
  if (openConflicts(machine).length > 0) return { type: 'draft-conflict' };
  if (progress.phase !== 'idle') return undefined;
  const part = askedPart(draft, asked);
  if (part.edits.length === 0) return { type: 'unchanged', object: draft.server };
  return live ? { type: 'write', part } : undefined;
}

function write(job: Job, part: Draft, retries: number): Observable<CommitOutcome> {
  const { session } = job;
  return defer(() => {
    // Kept from before the write, because the next one may start, and clear `notKept`, before this one reports.
    const settled$ = new AsyncSubject<EditorState>();
    const watching = session.state$
      .pipe(
        skip(1),
        filter(({ phase }) => phase === 'idle'),
        take(1),
      )
      .subscribe(settled$);
    return session.save(part).pipe(
      switchMap((outcome) => {
        if (outcome.type === 'saved') return resultOf(job, outcome.warnings, settled$);
        return retries >= 1 && mayResend(outcome) ? attempt(job, retries - 1) : of(outcome as CommitOutcome);
      }),
      finalize(() => watching.unsubscribe()),
    );
  });
}

/** True where the write failed its precondition. The next attempt ends at once if a conflict remains. */
function mayResend({ type }: SaveOutcome): boolean {
  return type === 'version-stale' || type === 'recovering' || type === 'draft-conflict';
}

/** Waits for the echo of an accepted write. Whatever goes wrong from here on, the write has been made. */
function resultOf(
  { session, waitMs }: Job,
  warnings: readonly string[],
  settled$: Observable<EditorState>,
): Observable<CommitOutcome> {
  const unseen = { type: 'committed', notKept: [], warnings } as const;
  const result$ = settled$.pipe(
    map(({ server, notKept, removed }) => (removed ? unseen : { ...unseen, object: server, notKept })),
    defaultIfEmpty(unseen),
  );
  return merge(result$, failedOwedRead(session).pipe(map(() => unseen))).pipe(
    take(1),
    takeUntil(timer(waitMs)),
    defaultIfEmpty(unseen),
  );
}

/** Makes each read that falls due, and emits only when one shows that waiting is no use. */
function failedOwedRead(session: EditSession): Observable<CommitOutcome> {
  return session.state$.pipe(
    filter(() => session.machine.live && session.state.phase === 'unconfirmed'),
    take(1),
    switchMap(() => session.confirm()),
    repeat({ delay: REREAD_MS }),
    filter((outcome) => outcome.type === 'read-failed' || outcome.type === 'unavailable'),
  );
}
