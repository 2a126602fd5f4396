import {
  EMPTY,
  type MonoTypeOperatorFunction,
  type Observable,
  type ObservableInput,
  catchError,
  concat,
  defer,
  ignoreElements,
  share,
  take,
  tap,
  throwError,
} from 'rxjs';
import { isKrmError } from '../error.js';
import { isDenial } from '../kubernetes/refusals.js';

/**
 * Renews the sign-in. It returns a Promise or an Observable, and is done at its first value, at its completion or at
 * its failure.
 *
 * Give every source of one login the same function, so that requests which get a 401 together share one call. Once
 * every store that waits for a call has closed, the next 401 makes a new call, even if the first is still running.
 */
export type Reauthenticate = () => ObservableInput<unknown>;

interface Renewal {
  /** How many renewals have ended. A request that began before the last one needs no further one. */
  count: number;
  readonly run$: Observable<never>;
}

// Keyed by the function, which is all that the sources of one login have in common.
const renewals = new WeakMap<Reauthenticate, Renewal>();

/**
 * After a 401, renews the sign-in and repeats the request once. Requests that fail together share one
 * renewal. `stillWanted` is asked before the renewal and again before the repeat.
 */
export function repeatAfterSignIn<T>(
  reauthenticate: Reauthenticate | undefined,
  stillWanted: () => boolean = () => true,
): MonoTypeOperatorFunction<T> {
  if (!reauthenticate) return (request$) => request$;
  const renewal = renewalFor(reauthenticate);
  return (request$) =>
    defer(() => {
      const countAtStart = renewal.count;
      return request$.pipe(
        catchError((error: unknown) => {
          if (!isKrmError(error) || error.code !== 'UNAUTHENTICATED' || !stillWanted()) throw error;
          // A webhook picks the status of its denial, so this 401 says nothing about the sign-in.
          if (isDenial(error.status)) throw error;
          return concat(
            renewal.count === countAtStart ? renewal.run$ : EMPTY,
            defer(() => (stillWanted() ? request$ : throwError(() => error))),
          );
        }),
      );
    });
}

/** The renewal that all users of one `reauthenticate` function share. */
export function renewalFor(reauthenticate: Reauthenticate): Renewal {
  const renewal: Renewal = renewals.get(reauthenticate) ?? {
    count: 0,
    run$: defer(reauthenticate).pipe(
      take(1),
      ignoreElements(),
      // When the renewal fails, the repeated request reports the 401.
      catchError(() => EMPTY),
      tap({ complete: () => renewal.count++ }),
      share(),
    ),
  };
  renewals.set(reauthenticate, renewal);
  return renewal;
}
