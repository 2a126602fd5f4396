import {
  type Observable,
  type ObservableInput,
  catchError,
  defaultIfEmpty,
  defer,
  mergeMap,
  of,
  take,
} from 'rxjs';
import { KrmError, type KrmErrorCode } from '../../api/error.js';
import { tryParse } from '../../api/http/response.js';
import { asStatus, statusError } from '../../api/kubernetes/status.js';
import { toWatchError } from '../operators/failures.js';

// Editors tell a refusal from a write that may have been made by its HTTP status.
const REFUSALS: Partial<Record<KrmErrorCode, number>> = {
  BAD_REQUEST: 400,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  TOO_LARGE: 413,
  INVALID: 422,
  RATE_LIMITED: 429,
};

/** Calls a user's `read` or `write` for each subscription. Emits its first value, or fails with a `KrmError`. */
export function callBackend(call: () => ObservableInput<unknown>): Observable<unknown> {
  return defer(call).pipe(
    take(1),
    defaultIfEmpty(undefined),
    mergeMap((answer) => (answer instanceof Response ? bodyOf(answer) : of(answer))),
    catchError((thrown: unknown) => {
      throw toBackendError(thrown);
    }),
  );
}

/** `fetch` resolves for a refusal too, and for a sign-in page. Neither may pass for a success. */
async function bodyOf(response: Response): Promise<unknown> {
  const { status, headers } = response;
  const body = tryParse(await response.text().catch(() => ''));
  if (status >= 400) throw statusError({ status, headers: {} }, asStatus(body));
  if (!response.ok || headers.get('content-type')?.includes('html')) {
    throw new KrmError(
      'UNEXPECTED_RESPONSE',
      'Expected JSON but got a page or a redirect. The session may have ended.',
    );
  }
  // A read that gives nothing means a deleted object, which a broken body does not.
  return body ?? {};
}

function toBackendError(thrown: unknown): KrmError {
  const {
    code,
    message,
    httpStatus = REFUSALS[code],
    causes,
    status,
    retryAfterMs,
    cause,
  } = toWatchError(thrown);
  // Outside Kubernetes, a version that does not match is usually a 412.
  if (httpStatus === 412) return statusError({ status: 409, headers: {} });
  return new KrmError(code, message, { httpStatus, causes, status, retryAfterMs, cause });
}
