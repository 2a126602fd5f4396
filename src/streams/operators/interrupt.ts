import {
  BehaviorSubject,
  type Observable,
  type ObservableInput,
  concat,
  defaultIfEmpty,
  defer,
  from,
  ignoreElements,
  of,
  switchMap,
  take,
  tap,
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
    // An answer replaces this pause even once it has begun, so it may come through an operator such as `delay`.
    const wait$ = new BehaviorSubject<ObservableInput<unknown>>(unanswered(error));
    const interruption: Interruption = {
      type: 'interrupted',
      error,
      waitUntil: (ready) => wait$.next(ready),
    };
    const waited$ = wait$.pipe(
      switchMap((ready) => from(ready).pipe(defaultIfEmpty(undefined))),
      take(1),
      ignoreElements(),
    );
    return concat(of(interruption), waited$, of(connectionEvent('connecting')));
  });
}

/** The wait when nothing downstream sets one. It ends in the error itself if another attempt would not help. */
function unanswered(error: KrmError): Observable<unknown> {
  return timer(Math.max(UNANSWERED_PAUSE_MS, error.retryAfterMs ?? 0)).pipe(
    tap(() => {
      if (!isTransient(error)) throw error;
    }),
  );
}
