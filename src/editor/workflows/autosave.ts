import {
  EMPTY,
  type Observable,
  Subject,
  defer,
  filter,
  finalize,
  map,
  merge,
  mergeMap,
  pairwise,
  startWith,
  switchMap,
  take,
  takeUntil,
  tap,
  timer,
} from 'rxjs';
import { checkNumbers } from '../../api/options.js';
import { backoffMs } from '../../streams/operators/backoff.js';
import { type CommitOptions, type CommitOutcome, commit } from './commit.js';
import type { EditSession } from '../session/edit-session.js';
import { type Editor, sessionOf } from '../editor.js';
import type { EditorState } from '../state.js';
import { typingOnTop } from './typing-on-top.js';

/** Options of `autosave`. Those of `commit` apply to each save. */
export interface AutosaveOptions extends CommitOptions {
  /** How long typing must pause before a save. Default 500. */
  readonly debounceMs?: number | undefined;
}

/**
 * While subscribed, commits the draft after each pause in typing, and emits each outcome. Typing during a
 * save is a further edit, whatever `lateTyping` says. Unsubscribing commits what is still waiting.
 */
export function autosave<T>(editor: Editor<T>, options: AutosaveOptions = {}): Observable<CommitOutcome<T>> {
  const { debounceMs = 500, staleRetries, waitMs } = options;
  checkNumbers({ debounceMs, staleRetries, waitMs });
  sessionOf(editor);

  return defer(() => {
    const session = sessionOf(editor);
    const onTop = typingOnTop(session).subscribe();
    const retryInMs$ = new Subject<number>();
    let latest$: Observable<CommitOutcome<T>> = EMPTY;
    let waiting = false;
    let failures = 0;

    const send = (): Observable<CommitOutcome<T>> => {
      waiting = false;
      return (latest$ = commit(editor, options));
    };
    const planRetry = (outcome: CommitOutcome<T>): void => {
      failures = isFinal(outcome) ? 0 : failures + 1;
      if (failures === 0 || waiting) return;
      const askedMs = 'error' in outcome ? (outcome.error.retryAfterMs ?? 0) : 0;
      retryInMs$.next(Math.max(backoffMs(failures, 0), askedMs));
    };

    const finish = (): void => {
      (waiting ? send() : latest$).subscribe({ complete: () => onTop.unsubscribe() });
    };

    const due$ = merge(retryInMs$, actions(session).pipe(map(() => debounceMs))).pipe(
      tap(() => (waiting = true)),
      switchMap((delayMs) => timer(delayMs).pipe(switchMap(() => whenWritable(session)))),
      takeUntil(session.closed$),
    );
    // A commit outlives the closing of the editors only to report the write that it has in flight.
    return due$.pipe(mergeMap(send), tap(planRetry), finalize(finish));
  });
}

/** Emits for the edits that are there at the start, and for each thing that the person does. */
function actions(session: EditSession): Observable<unknown> {
  return session.state$.pipe(
    startWith(undefined),
    pairwise(),
    filter(([before, after]) => after !== undefined && personActed(before, after)),
  );
}

/** The server and the save machine change `server` or `phase` whenever they change the draft. */
function personActed(before: EditorState | undefined, after: EditorState): boolean {
  if (!before) return after.changes.length > 0 || after.phase !== 'idle';
  if (before.server !== after.server || before.phase !== after.phase) return false;
  return before.draft !== after.draft || before.conflicts !== after.conflicts;
}

/** Waits out conflicts, an absent object, a lost connection and the previous write, without a timer. */
function whenWritable(session: EditSession): Observable<unknown> {
  return session.state$.pipe(
    filter(() => session.state.canSave && session.state.phase !== 'awaiting-echo'),
    take(1),
  );
}

/** False where the same edits could yet be saved without the person doing anything. */
function isFinal(outcome: CommitOutcome<unknown>): boolean {
  if (outcome.type === 'refused') return !['RATE_LIMITED', 'TIMEOUT'].includes(outcome.error.code);
  return outcome.type === 'committed' || outcome.type === 'unchanged';
}
