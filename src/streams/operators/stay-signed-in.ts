import {
  EMPTY,
  type MonoTypeOperatorFunction,
  type Observable,
  asyncScheduler,
  catchError,
  concat,
  defer,
  ignoreElements,
  of,
  repeat,
  tap,
  timer,
} from 'rxjs';
import { toKrmError } from '../../api/error.js';
import { type Reauthenticate, renewalFor } from '../../api/http/reauthenticate.js';
import { type StreamEvent, connectionEvent } from '../events.js';

// Keeps a gateway that accepts each sign-in, only to revoke it at once, from being asked in a tight loop.
const RENEWAL_PAUSE_MS = 1000;

/**
 * Renews the sign-in and connects again when a connection ends as `UNAUTHENTICATED`. A stream can outlive
 * many sign-ins, so the error passes only when a fresh one is refused outright. The source must end
 * with an error, never by completing.
 */
export function staySignedIn(
  reauthenticate: Reauthenticate | undefined,
): MonoTypeOperatorFunction<StreamEvent> {
  if (!reauthenticate) return (connection$) => connection$;
  const renewal = renewalFor(reauthenticate);

  return (connection$) =>
    defer(() => {
      // Whether the sign-in was renewed just before this attempt.
      let fresh = false;

      const attempt$ = defer(() => {
        const [countAtStart, startedAt] = [renewal.count, asyncScheduler.now()];
        let accepted = false;

        const renew = (thrown: unknown): Observable<StreamEvent> => {
          if (toKrmError(thrown).code !== 'UNAUTHENTICATED' || (fresh && !accepted)) throw thrown;
          const pauseMs = fresh ? startedAt + RENEWAL_PAUSE_MS - asyncScheduler.now() : 0;
          const renewedMeanwhile = renewal.count !== countAtStart;
          // What another source renewed during a long stream is worth a try, but may have expired as well.
          fresh = !(renewedMeanwhile && accepted);
          return concat(
            accepted ? of(connectionEvent('connecting')) : EMPTY,
            pauseMs > 0 ? timer(pauseMs).pipe(ignoreElements()) : EMPTY,
            renewedMeanwhile ? EMPTY : renewal.run$,
          );
        };
        return connection$.pipe(
          tap(() => (accepted = true)),
          catchError(renew),
        );
      });
      return attempt$.pipe(repeat());
    });
}
