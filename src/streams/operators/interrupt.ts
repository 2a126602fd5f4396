import {
  type Observable,
  type ObservableInput,
  concat,
  defer,
  ignoreElements,
  of,
  take,
  throwError,
  timer,
} from 'rxjs';
import type { KrmError } from '../../api/error.js';
import { connectionEvent } from '../events.js';
import { isTransient } from './failures.js';
import type { Interruption, WatchSignal } from './signals.js';

// Keeps a pipe without `reconnectWithBackoff` from hammering a server.
const UNANSWERED_PAUSE_MS = 1000;

/**
 * Announces a failure, waits as long as the operators downstream ask, and completes when it is time to try
 * again. Throwing would not do: an error ends the subscription, and with it the checkpoint.
 */
export function interrupt(error: KrmError): Observable<WatchSignal<never>> {
  return defer(() => {
    let ready: ObservableInput<unknown> = isTransient(error)
      ? timer(Math.max(UNANSWERED_PAUSE_MS, error.retryAfterMs ?? 0))
      : throwError(() => error);
    const interruption: Interruption = {
      type: 'interrupted',
      error,
      waitUntil(asked) {
        ready = asked;
      },
    };
    return concat(
      of(interruption),
      defer(() => ready).pipe(take(1), ignoreElements()),
      of(connectionEvent('connecting')),
    );
  });
}
