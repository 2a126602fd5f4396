import {
  EMPTY,
  type Observable,
  catchError,
  defer,
  last,
  map,
  of,
  switchMap,
  takeUntil,
  tap,
  throwError,
  timer,
} from 'rxjs';
import { KrmError, toKrmError } from '../../api/error.js';
import { noAnswerWithin } from '../../api/http/http.js';
import { crowdingHint } from '../../api/http/open-streams.js';
import { isDenial, isTooLargeToStore } from '../../api/kubernetes/refusals.js';
import type { SourcePort } from '../../streams/source.js';
import type { WriteOptions, WriteReceipt } from '../../streams/writes.js';
import { conditionalPatch } from './conditional-patch.js';
import type { Write } from './write.js';

/** What is known of a write once its request has ended. */
export type WriteAnswer =
  | (WriteReceipt & { readonly type: 'accepted' })
  | { readonly type: 'refused'; readonly error: KrmError }
  | { readonly type: 'unknown'; readonly error: KrmError };

/** How a patch is sent. An editor's settings fit it. */
export interface PatchOptions extends WriteOptions {
  readonly precondition: 'version' | 'fields';
  readonly timeoutMs: number;
}

/** Sends a write through a source's `patch` or `dryRun`, once for each subscription. It never errors. */
export function sendPatch(
  send: NonNullable<SourcePort['patch']>,
  write: Write,
  options: PatchOptions,
): Observable<WriteAnswer> {
  return sendWrite(() => send(conditionalPatch(write, options.precondition), options), options.timeoutMs);
}

/** Follows any write to its answer. What `prepare` throws is a refusal, since nothing has been sent by then. */
export function sendWrite(
  prepare: () => Observable<WriteReceipt>,
  timeoutMs: number,
): Observable<WriteAnswer> {
  return defer(() => answerTo(prepare(), timeoutMs)).pipe(
    catchError((thrown: unknown) => of<WriteAnswer>({ type: 'refused', error: toKrmError(thrown) })),
  );
}

function answerTo(receipts$: Observable<WriteReceipt>, timeoutMs: number): Observable<WriteAnswer> {
  let accepted = false;
  const overdue$ = timer(timeoutMs).pipe(switchMap(() => noAnswerWithin(timeoutMs, crowdingHint())));
  const inTime$ = receipts$.pipe(takeUntil(overdue$));
  return inTime$.pipe(
    tap(() => (accepted = true)),
    // A 2xx stands, even when its body never arrives.
    catchError((error: unknown) => (accepted ? EMPTY : throwError(() => error))),
    last(),
    map((receipt): WriteAnswer => ({ ...receipt, type: 'accepted' })),
    catchError((thrown: unknown) => of(failure(toKrmError(thrown)))),
  );
}

/**
 * A 4xx wrote nothing, and after a 5xx nobody knows. There are two exceptions: an object that is too large for etcd
 * gets a 500, and a webhook can give its denial any code.
 */
function failure(error: KrmError): WriteAnswer {
  const { httpStatus = 0, status } = error;
  if (isTooLargeToStore(status)) {
    const message = 'The object is too large for the cluster to store.';
    return { type: 'refused', error: new KrmError('TOO_LARGE', message, { httpStatus, status }) };
  }
  if (isDenial(status) && ([401, 404, 409].includes(httpStatus) || httpStatus >= 500)) {
    const message = `The server rejected the request (HTTP ${httpStatus}).`;
    return { type: 'refused', error: new KrmError('BAD_REQUEST', message, { httpStatus, status }) };
  }
  return { type: httpStatus >= 400 && httpStatus < 500 ? 'refused' : 'unknown', error };
}
