import {
  EMPTY,
  type Observable,
  catchError,
  defer,
  map,
  of,
  switchMap,
  takeUntil,
  tap,
  throwError,
  timer,
} from 'rxjs';
import { fromByteString } from '../../api/bytes.js';
import { type KrmError, toKrmError } from '../../api/error.js';
import { type Http, noAnswerWithin } from '../../api/http/http.js';
import { type TextResponse, collectResponse } from '../../api/http/response.js';
import type { TransportRequest } from '../../api/http/transport.js';

/** What is known of a write once its request has ended. */
export type WriteAnswer =
  | (TextResponse & { readonly type: 'accepted'; readonly warnings: readonly string[] })
  | { readonly type: 'refused'; readonly error: KrmError }
  | { readonly type: 'unknown'; readonly error: KrmError };

/** Sends a write. It is repeated only after a 401, which wrote nothing, and only while `stillWanted`. */
export function sendWrite(
  http: Http,
  request: TransportRequest,
  timeoutMs: number,
  stillWanted?: () => boolean,
): Observable<WriteAnswer> {
  return defer(() => {
    let accepted = false;
    const overdue$ = timer(timeoutMs).pipe(switchMap(() => noAnswerWithin(timeoutMs)));
    const response$ = http(request, stillWanted).pipe(takeUntil(overdue$));
    return response$.pipe(
      tap(() => (accepted = true)),
      // A 2xx stands, even when its body never arrives.
      catchError((error: unknown) => (accepted ? EMPTY : throwError(() => error))),
      collectResponse,
      map((response): WriteAnswer => ({ ...response, type: 'accepted', warnings: warningsOf(response) })),
      catchError((thrown: unknown) => {
        const error = toKrmError(thrown);
        const { httpStatus = 0 } = error;
        const definite = httpStatus >= 400 && httpStatus < 500;
        return of<WriteAnswer>({ type: definite ? 'refused' : 'unknown', error });
      }),
    );
  });
}

/** Several Warning headers arrive joined by commas, each as `299 - "text"`. */
function warningsOf({ headers }: TextResponse): string[] {
  // A header is bytes, so its UTF-8 arrives as one character for each.
  const bytes = fromByteString(headers.warning ?? '');
  const found = new TextDecoder().decode(bytes).matchAll(/\d{3} \S+ "((?:[^"\\]|\\.)*)"/g);
  return Array.from(found, ([, text = '']) => text.replace(/\\(.)/g, '$1'));
}
