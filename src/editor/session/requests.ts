import { type Observable, defaultIfEmpty, of, switchMap, takeUntil } from 'rxjs';
import { isKrmObject } from '../../api/kubernetes/object.js';
import type { Draft } from '../../draft/draft.js';
import { guardedRead } from '../../store/guarded-read.js';
import type { StoreCore } from '../../store/store-core.js';
import { operationOf } from '../../streams/source.js';
import type { SaveOutcome } from '../outcome.js';
import { sendPatch } from '../write/send-write.js';
import { verdictOn } from '../write/verdict.js';
import type { SessionEvent } from './events.js';
import type { SessionState } from './session-state.js';
import { explainForDraft, requestOf, submissionOf } from './write-of.js';

/** A session, as its requests see it. */
export interface Requester {
  readonly core: StoreCore;
  readonly current: SessionState;
  readonly closed: boolean;
  readonly closed$: Observable<unknown>;
  dispatch(event: SessionEvent): void;
  /** Dispatches the event that ends a save or a confirm, and announces the outcome. */
  conclude(event: SessionEvent): SaveOutcome;
}

/** Writes the draft, or a commit's part of it, now, once, and follows a failed precondition with a guarded read. */
export function startWrite(session: Requester, part: Draft | undefined): Observable<SaveOutcome> {
  const { settings, lastWrite } = session.current;
  const draft = part ?? session.current.draft;
  const submission = submissionOf(draft, (lastWrite?.id ?? 0) + 1);
  session.dispatch({ type: 'write-started', write: submission, by: part ? 'commit' : 'save' });
  const options = { ...settings, stillWanted: () => !session.closed };
  return sendPatch(operationOf(session.core.port, 'patch'), requestOf(draft, submission), options).pipe(
    switchMap((answer) => {
      if (answer.type === 'accepted') {
        const { version, warnings, body } = answer;
        const response = isKrmObject(body) ? body : undefined;
        return of(session.conclude({ type: 'write-accepted', version, response, warnings }));
      }
      const error = explainForDraft(answer.error, draft);
      if (answer.type === 'unknown') return of(session.conclude({ type: 'write-unanswered', error }));
      const verdict = verdictOn(error, settings.precondition);
      if (verdict === 'stale' || verdict === 'maybe-stale')
        return startRead(session, { type: 'write-rejected', error });
      return of(session.conclude({ type: 'write-refused', error }));
    }),
  );
}

/** Starts a guarded read. Unlike a write, it is abandoned when the editors close. */
export function startRead(
  session: Requester,
  start: SessionEvent = { type: 'read-started' },
): Observable<SaveOutcome> {
  const { draft, settings } = session.current;
  session.dispatch(start);
  return guardedRead(session.core, draft.server.metadata.uid, settings.timeoutMs, (result) =>
    session.conclude({ type: 'read-ended', result }),
  ).pipe(takeUntil(session.closed$), defaultIfEmpty<SaveOutcome, SaveOutcome>({ type: 'recovering' }));
}
