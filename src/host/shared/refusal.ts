import type { ServerResponse } from 'node:http';
import { KrmError, type KrmErrorCode, isKrmError } from '../../api/error.js';
import type { HeaderMap, Reply } from './exchange.js';

const REFUSALS = {
  400: ['BAD_REQUEST', 'BadRequest'],
  401: ['UNAUTHENTICATED', 'Unauthorized'],
  403: ['FORBIDDEN', 'Forbidden'],
  404: ['NOT_FOUND', 'NotFound'],
  405: ['BAD_REQUEST', 'MethodNotAllowed'],
  408: ['TIMEOUT', 'Timeout'],
  409: ['CONFLICT', 'Conflict'],
  413: ['TOO_LARGE', 'RequestEntityTooLarge'],
  415: ['BAD_REQUEST', 'UnsupportedMediaType'],
  429: ['RATE_LIMITED', 'TooManyRequests'],
  500: ['INTERNAL', 'InternalError'],
  502: ['UPSTREAM_UNAVAILABLE', 'ServiceUnavailable'],
  504: ['UPSTREAM_UNAVAILABLE', 'Timeout'],
} as const satisfies Record<number, readonly [KrmErrorCode, string]>;

const RETRY_AFTER_SECONDS = 5;

/** The host's own answer to a request, to be thrown. The browser sees `message`, and never `cause`. */
export function refusal(httpStatus: keyof typeof REFUSALS, message: string, cause?: unknown): KrmError {
  const [code, reason] = REFUSALS[httpStatus];
  const status = { kind: 'Status', apiVersion: 'v1', status: 'Failure', message, reason, code: httpStatus };
  const retryAfterMs = httpStatus === 429 ? RETRY_AFTER_SECONDS * 1000 : undefined;
  return new KrmError(code, message, { httpStatus, status, retryAfterMs, cause });
}

/** The refusal for a path that no handler serves. */
export function nothingHere(): KrmError {
  return refusal(404, 'Nothing is served at this path.');
}

/** Passes a refusal through. Anything else is a fault of the host, whose text stays on the server. */
export function toRefusal(error: unknown): KrmError {
  // A Status from the cluster has a message of its own, and may quote an object.
  if (isKrmError(error) && error.status?.message === error.message) return error;
  return refusal(500, 'The host failed to handle the request.', error);
}

/** Headers for every answer that holds or concerns a resource. */
export const UNCACHED = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' } as const;

/** The response for a refusal: a Kubernetes Status, so that clients need one way to read failures. */
export function refusalResponse(error: unknown, extraHeaders?: HeaderMap): Reply {
  const { httpStatus = 500, status, retryAfterMs } = toRefusal(error);
  const body = JSON.stringify({ ...status, metadata: {} });
  const headers = {
    ...UNCACHED,
    ...extraHeaders,
    'content-type': 'application/json',
    'content-length': String(Buffer.byteLength(body)),
    ...(retryAfterMs !== undefined && { 'retry-after': String(Math.ceil(retryAfterMs / 1000)) }),
  };
  return { status: httpStatus, headers, body };
}

/** Answers Node's request with a refusal. */
export function sendRefusal(response: ServerResponse, error: unknown): void {
  sendReply(response, refusalResponse(error));
}

/** Answers Node's request. A response that has begun is cut instead, so that it cannot pass for whole. */
export function sendReply(response: ServerResponse, { status, headers, body }: Reply): void {
  if (response.headersSent) response.destroy();
  else response.writeHead(status, headers).end(body);
}
