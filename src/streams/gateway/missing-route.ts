import {
  type MonoTypeOperatorFunction,
  type Observable,
  ReplaySubject,
  catchError,
  defer,
  filter,
  finalize,
  mergeMap,
  throwError,
  timeout,
} from 'rxjs';
import { KrmError, isKrmError } from '../../api/error.js';

// The stream has a connection of its own, so a deletion can arrive a little after the 404 that it caused.
const DELETION_LAG_MS = 2000;

/**
 * Tells a missing route from a missing object. A gateway that only streams answers a read or a save with its
 * router's 404, and an endpoint may answer just the same for a deleted object. Unless the 404 is a Status, the
 * stream decides: it stands only if the object's deletion arrives too.
 */
export function explainMissingRoute<T>(
  uid: string,
  deletedUid$: Observable<string>,
): MonoTypeOperatorFunction<T> {
  return (request$) =>
    defer(() => {
      const deleted$ = new ReplaySubject<string>(1);
      const listening = deletedUid$.pipe(filter((deleted) => deleted === uid)).subscribe(deleted$);

      const explain = (error: unknown): Observable<never> => {
        if (!isKrmError(error) || error.status?.kind === 'Status') throw error;
        if (error.httpStatus === 405) throw noRoute(405);
        if (error.httpStatus !== 404) throw error;
        return deleted$.pipe(
          timeout({ first: DELETION_LAG_MS, with: () => throwError(() => noRoute(404)) }),
          mergeMap(() => throwError(() => error)),
        );
      };
      return request$.pipe(
        catchError(explain),
        finalize(() => listening.unsubscribe()),
      );
    });
}

function noRoute(httpStatus: number): KrmError {
  const message = `The gateway has no route for reads and saves (HTTP ${httpStatus}). Give gatewaySource the objectUrl that serves them.`;
  return new KrmError('BAD_REQUEST', message, { httpStatus });
}
