import { type OperatorFunction, connect, map, mergeMap, startWith, takeWhile } from 'rxjs';
import type { UnsettledWrite } from '../../draft/unsettled-write.js';
import { echoTimeoutToConfirm } from './echo-timeout-to-confirm.js';
import type { SessionEvent, Transition } from './events.js';
import { runningTimer } from './running-timer.js';
import { type SessionState, phaseOf, readBlocker } from './session-state.js';

// The API server gives up on a request after one minute. The second is for proxies on the way there.
const LANDING_MS = 120_000;

/** Emits when a read is due. */
export function readDue(echoWaitMs: number): OperatorFunction<Transition, unknown> {
  return (transitions$) =>
    transitions$.pipe(
      map(({ after }) => ({ phase: phaseOf(after), blockedBy: readBlocker(after) })),
      echoTimeoutToConfirm(echoWaitMs),
    );
}

/**
 * Gives up on each unknown write two minutes after the read that followed it. Only time in which its landing
 * would be seen counts.
 */
export function landingTimeouts(): OperatorFunction<Transition, SessionEvent> {
  return connect((transitions$) =>
    transitions$.pipe(
      mergeMap(({ before, after }) =>
        checkedIn(after)
          .filter((writeId) => !checkedIn(before).includes(writeId))
          .map((writeId) => ({ writeId, after })),
      ),
      mergeMap(({ writeId, after }) =>
        transitions$.pipe(
          map((transition) => transition.after),
          startWith(after),
          takeWhile((state) => checkedIn(state).includes(writeId)),
          map(({ live, removed }) => live && !removed),
          runningTimer(LANDING_MS),
          map((): SessionEvent => ({ type: 'landing-timed-out', writeId })),
        ),
      ),
    ),
  );
}

function checkedIn({ draft }: SessionState): number[] {
  const isChecked = (write: UnsettledWrite): boolean => write.status === 'unknown' && write.checked;
  return draft.writes.filter(isChecked).map(({ id }) => id);
}
