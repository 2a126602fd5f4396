import { KrmError, type KrmErrorCode, isKrmError, toKrmError } from '../../api/error.js';
import { reportedCauses } from '../../api/kubernetes/refusals.js';
import { asStatus, statusError } from '../../api/kubernetes/status.js';

const TRANSIENT: readonly KrmErrorCode[] = [
  'NETWORK',
  'TIMEOUT',
  'DISCONNECTED',
  'BAD_FRAME',
  'EXPIRED',
  'RATE_LIMITED',
  'INTERNAL',
  'UPSTREAM_UNAVAILABLE',
];

/** True when the same request may well succeed later. */
export function isTransient({ code }: KrmError): boolean {
  return TRANSIENT.includes(code);
}

/** True when a watch from the same checkpoint would fail in the same way. */
export function losesHistory(error: KrmError): boolean {
  // Resuming would only bring an undecodable frame again.
  return error.code === 'EXPIRED' || error.code === 'BAD_FRAME' || isFromTheFuture(error);
}

/** The server has not reached the checkpoint, as after an etcd restore. */
function isFromTheFuture({ status }: KrmError): boolean {
  return reportedCauses(status).some(({ reason }) => reason === 'ResourceVersionTooLarge');
}

/**
 * Whatever a stream failed with, as a `KrmError`. Other clients' errors keep their meaning: the HTTP status is
 * `status` in those of RxJS and Angular, and `code` or `statusCode` in a Status and in Node clients.
 */
export function toWatchError(thrown: unknown): KrmError {
  if (isKrmError(thrown)) return thrown;
  const { kind, status, code, statusCode } = Object(thrown) as Record<string, unknown>;
  const httpStatus = [status, code, statusCode].find(isRefusalStatus);
  if (!httpStatus) return toKrmError(thrown);
  const body = kind === 'Status' ? asStatus(thrown) : undefined;
  const refusal = statusError({ status: httpStatus, headers: {} }, body);
  // As a cause, a Status would be logged with the error, and it can quote a Secret.
  return body ? refusal : new KrmError(refusal.code, refusal.message, { httpStatus, cause: thrown });
}

function isRefusalStatus(value: unknown): value is number {
  return typeof value === 'number' && value >= 400 && value < 600;
}
