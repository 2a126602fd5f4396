import {
  AsyncSubject,
  EMPTY,
  Observable,
  defer,
  expand,
  filter,
  finalize,
  map,
  merge,
  mergeMap,
  of,
  race,
  shareReplay,
  switchMap,
  take,
  takeUntil,
  timer,
} from 'rxjs';
import { refuseNearMisses } from '../../api/near-miss.js';
import { checkNumbers } from '../../api/options.js';
import { hasChanges } from '../../draft/draft.js';
import { type Place, covers, touches, treeOf } from '../../draft/place.js';
import { storedAt } from '../../draft/string-data.js';
import { pendingWrite } from '../../draft/unsettled-write.js';
import { equal } from '../../json/equal.js';
import { type Editor, sessionOf } from '../editor.js';
import type { EditSession } from '../session/edit-session.js';
import type { Transition } from '../session/events.js';
import { type SessionState, phaseOf, saveBlocker } from '../session/session-state.js';
import { type Retry, retryAfter } from './autosave-retry.js';
import { type CommitOptions, type CommitOutcome, commit } from './commit.js';
import { type EditorHolder, isHolder, whileHeld } from './editor-holder.js';

/** Options of `autosave`. Those of `commit` apply to each save. */
export interface AutosaveOptions extends CommitOptions {
  /** How long typing must pause before a save. Default 500. */
  readonly debounceMs?: number | undefined;
}

interface Job<T> {
  readonly session: EditSession;
  /** Emits when the subscriber leaves. */
  readonly left$: Observable<unknown>;
  readonly isAttended: () => boolean;
  readonly send: () => Observable<CommitOutcome<T>>;
}

/** A commit that is due. */
interface Attempt<T> {
  readonly retry: Retry;
  readonly outcome$: Observable<CommitOutcome<T>>;
}

// Long enough for a network or a server to come back, short enough that nobody is surprised by the write.
const AFTER_LEAVING_MS = 120_000;

/**
 * While subscribed, commits the draft after each pause in typing, and emits each outcome.
 *
 * - Typing during a save is sent next, whatever `lateTyping` says. A write whose answer was lost, and which lands
 *   late, is taken for its own.
 * - While the watch is down or the object is out of scope it waits, without a limit. In a conflict it waits until
 *   none is left.
 * - After a 408 or a 429, `unknown`, `read-failed`, `version-stale` or `unavailable`, it tries again after 0.5 s,
 *   doubling to 30 s. After `unknown` it reads first.
 * - After a 403 that is not a webhook's, or a 422 without causes under `'fields'`, it tries three more times. A
 *   server that is starting gives the first, and a field that was changed and changed back the second.
 * - After any other refusal, or a field that was not kept, it waits for the next edit.
 * - Unsubscribing commits what was waiting, and tries again for two minutes or until the next edit. To cancel,
 *   `discard()` first.
 * - When the editors close, it reports a write in flight and completes. What was waiting stays unsent.
 *
 * @example
 * ```ts
 * import { type Editor, autosave } from 'krm-rx';
 *
 * declare const editor: Editor;
 *
 * const saving = autosave(editor, { debounceMs: 1000 }).subscribe(({ type }) => console.log(type));
 * export const leave = () => saving.unsubscribe();
 * ```
 */
export function autosave<T>(
  editor: Editor<T> | EditorHolder<T>,
  options: AutosaveOptions = {},
): Observable<CommitOutcome<T>> {
  refuseNearMisses('the options of autosave', options, {
    debounceMs: 'number',
    staleRetries: 'number',
    waitMs: 'number',
  });
  const { debounceMs = 500, staleRetries, waitMs } = options;
  checkNumbers({ debounceMs, staleRetries, waitMs });
  if (isHolder(editor)) return whileHeld(editor, (held) => autosave(held, options));
  // What is no editor throws at the call, and not at the subscription.
  sessionOf(editor);

  return new Observable((subscriber) => {
    const session = sessionOf(editor);
    const left$ = new AsyncSubject<unknown>();
    const job: Job<T> = {
      session,
      left$,
      isAttended: () => !subscriber.closed,
      send: () => commit(editor, { staleRetries, waitMs }),
    };
    // A retry would carry whatever the draft holds by then, and later typing is no longer autosave's to send.
    const givenUp$ = left$.pipe(
      switchMap(() => merge(timer(AFTER_LEAVING_MS), session.transitions$.pipe(filter(personActed)))),
    );

    session.dispatch({ type: 'autosave-started' });
    const reasons$ = reasonsToSave(session).pipe(takeUntil(left$));
    const started$ = reasons$.pipe(
      switchMap(() => attemptsUntilFinal(job, debounceMs)),
      takeUntil(merge(givenUp$, session.closed$)),
    );
    // A commit that has started is heard out, also when typing, leaving or closing has overtaken it.
    started$
      .pipe(
        mergeMap(({ outcome$ }) => outcome$),
        finalize(() => session.core.queue.push(() => session.dispatch({ type: 'autosave-ended' }))),
      )
      .subscribe({
        next: (outcome) => subscriber.next(outcome),
        error: (error: unknown) => subscriber.error(error),
        complete: () => subscriber.complete(),
      });
    return () => session.outsideBatch(() => of(true).subscribe(left$));
  });
}

/** Commits after the pause, and again for as long as that may help. Leaving cuts short the wait that is running. */
function attemptsUntilFinal<T>(job: Job<T>, debounceMs: number): Observable<Attempt<T>> {
  const { session, left$, isAttended, send } = job;
  const attempt = (retry: Retry, attended: boolean): Observable<Attempt<T>> => {
    const paused$ = timer(retry.delayMs);
    const due$ = attended ? race(paused$.pipe(switchMap(() => whenWritable(session))), left$) : paused$;
    // A subscriber may type as soon as a commit starts, which ends this Observable. So the commit is handed on first,
    // and starts when its outcome is subscribed to.
    return due$.pipe(
      map(() => ({ retry, outcome$: defer(send).pipe(shareReplay({ bufferSize: 1, refCount: false })) })),
    );
  };
  return attempt({ delayMs: debounceMs, failures: 0, refusals: 0 }, true).pipe(
    expand(({ retry, outcome$ }) =>
      outcome$.pipe(
        map((outcome) => retryAfter(retry, outcome, session.current.settings, isAttended())),
        switchMap((next) => (next ? attempt(next, isAttended()) : EMPTY)),
      ),
    ),
  );
}

/** Emits for the work that is there at the start, for each action, and for a late write that undoes typing. */
function reasonsToSave(session: EditSession): Observable<unknown> {
  const { current } = session;
  const hasWork = hasChanges(current.draft) || phaseOf(current) !== 'idle';
  const later$ = session.transitions$.pipe(
    filter((step) => personActed(step) || landingMadeEdit(step) || landingUndidSave(step)),
  );
  return merge(later$, hasWork ? of(true) : EMPTY);
}

function personActed({ before, event, after }: Transition): boolean {
  return (event.type === 'edited' || event.type === 'restored') && after.draft !== before.draft;
}

/** Say `on` was sent without an answer, and `off` typed back. When `on` lands after all, `off` is to be sent. */
function landingMadeEdit({ before, event, after }: Transition): boolean {
  if (event.type !== 'object-changed' || !before.draft.writes.some(({ status }) => status === 'unknown'))
    return false;
  const [edited, ignored] = [treeOf(before.draft.edits), treeOf(before.notKept.map((path) => ({ path })))];
  // What the server has ignored is worth another try once there is another value to replace.
  const isRenewed = ({ path }: Place): boolean =>
    covers(ignored, { path }) &&
    !equal(storedAt(before.draft.server, path), storedAt(after.draft.server, path));
  return after.draft.edits.some((edit) => !covers(edited, edit) || isRenewed(edit));
}

/** Say `off` has been saved since, and `on` lands before the echo of that is seen. Then `off` is to be sent again. */
function landingUndidSave({ before, event, after }: Transition): boolean {
  const write = pendingWrite(before.draft.writes);
  const isAccepted = write?.status === 'accepted' || event.type === 'write-accepted';
  if (!write || !isAccepted || pendingWrite(after.draft.writes)) return false;
  const [written, ignored] = [treeOf(write.edits), treeOf(after.notKept.map((path) => ({ path })))];
  return (
    before.draft.writes.length > 1 &&
    after.draft.edits.some((edit) => touches(written, edit) && !touches(ignored, { path: edit.path }))
  );
}

/** Waits out conflicts, an absent object, a lost connection and the previous write, without a timer. */
function whenWritable(session: EditSession): Observable<unknown> {
  const isWritable = (state: SessionState): boolean =>
    !saveBlocker(state) && phaseOf(state) !== 'awaiting-echo';
  return session.states$.pipe(
    filter(() => isWritable(session.current)),
    take(1),
  );
}
