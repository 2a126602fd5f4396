import { isMap } from '../../json/value.js';
import { KrmError, type KrmErrorCode, type Status } from '../error.js';
import { MAX_DELAY_MS } from '../options.js';
import type { ResponseHead } from '../http/transport.js';

const KNOWN: Readonly<Record<number, readonly [KrmErrorCode, string]>> = {
  401: ['UNAUTHENTICATED', 'Not signed in, or the sign-in has expired'],
  403: ['FORBIDDEN', 'Access was denied'],
  404: ['NOT_FOUND', 'Not found'],
  408: ['TIMEOUT', 'The server timed out'],
  409: ['CONFLICT', 'The object is not in the state that the request expects'],
  410: ['EXPIRED', 'The history has expired'],
  413: ['TOO_LARGE', 'The request is too large'],
  422: ['INVALID', 'The server found the request invalid'],
  429: ['RATE_LIMITED', 'The server is busy'],
  500: ['INTERNAL', 'The server failed'],
};

/**
 * The error for a refusal, whether it came as a response or inside a watch. `detail` is added to the
 * message. It is the caller's choice, because the server's text about a write can quote the object.
 */
export function statusError(
  { status: httpStatus, headers }: ResponseHead,
  status?: Status,
  detail = '',
): KrmError {
  const [code, summary] =
    KNOWN[httpStatus] ??
    (httpStatus < 500
      ? ['BAD_REQUEST', 'The server rejected the request']
      : ['UPSTREAM_UNAVAILABLE', 'The server is unavailable']);
  const retryAfterMs = parseRetryAfter(
    headers['retry-after'] ?? status?.details?.retryAfterSeconds,
    headers.date,
  );
  const message = `${summary} (HTTP ${httpStatus})${detail ? `: ${oneLine(detail)}` : '.'}`;
  return new KrmError(code, message, { httpStatus, status, retryAfterMs });
}

/** A parsed body as a Status, when it is one. */
export function asStatus(body: unknown): Status | undefined {
  return isMap(body) && (body.kind === 'Status' || typeof body.message === 'string') ? body : undefined;
}

/** Text from a server, made fit for one line of a log. */
export function oneLine(text: unknown): string {
  return String(text)
    .slice(0, 600)
    .replace(/\p{Cc}+/gu, ' ');
}

/** Retry-After is in seconds or a date. A date is measured against the server's clock, never ours. */
function parseRetryAfter(value: string | number | undefined, serverDate = ''): number | undefined {
  const ms = Number(value) * 1000 || Date.parse(String(value)) - Date.parse(serverDate);
  return ms > 0 ? Math.min(ms, MAX_DELAY_MS) : undefined;
}
