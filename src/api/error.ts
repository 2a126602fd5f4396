import type { Path } from '../json/path.js';

/** What went wrong, in one set for native and gateway sources. More codes may be added. */
export type KrmErrorCode =
  | 'UNAUTHENTICATED'
  | 'FORBIDDEN'
  | 'NOT_FOUND'
  | 'CONFLICT'
  | 'EXPIRED'
  | 'INVALID'
  | 'BAD_REQUEST'
  | 'TOO_LARGE'
  | 'RATE_LIMITED'
  | 'UPSTREAM_UNAVAILABLE'
  | 'INTERNAL'
  | 'NETWORK'
  | 'TIMEOUT'
  | 'DISCONNECTED'
  | 'BAD_FRAME'
  | 'UNEXPECTED_RESPONSE'
  | 'SLOW_CONSUMER'
  | 'SCOPE_INVALID'
  | 'READ_ONLY'
  | 'UNSAFE_INTEGER'
  | 'INVALID_ARGUMENT';

/** The body with which Kubernetes refuses a request. Its messages can quote the object, secrets included. */
export interface Status {
  readonly kind?: string;
  readonly apiVersion?: string;
  readonly status?: string;
  readonly code?: number;
  readonly reason?: string;
  readonly message?: string;
  readonly details?: {
    readonly name?: string;
    readonly group?: string;
    readonly kind?: string;
    readonly uid?: string;
    readonly retryAfterSeconds?: number;
    readonly causes?: readonly {
      readonly reason?: string;
      readonly field?: string;
      readonly message?: string;
    }[];
  };
}

/** One reason for which a write was refused. */
export interface Cause {
  /** The field in the draft, when the server's spelling of it could be followed. */
  readonly path?: Path;
  /** The field as the server spelled it. */
  readonly field: string;
  /** What is wrong, without the rejected value. */
  readonly message: string;
}

/** What a `KrmError` can carry beside its code and message. */
export interface KrmErrorDetails {
  readonly httpStatus?: number | undefined;
  readonly causes?: readonly Cause[] | undefined;
  readonly status?: Status | undefined;
  readonly retryAfterMs?: number | undefined;
  readonly cause?: unknown;
}

/** Every failure that this library throws or reports. */
export class KrmError extends Error {
  override readonly name = 'KrmError';
  readonly code: KrmErrorCode;
  /** The HTTP status, or the code of a Status that arrived inside a watch. */
  readonly httpStatus: number | undefined;
  readonly causes: readonly Cause[];
  /** How long the server asked callers to wait. */
  readonly retryAfterMs: number | undefined;
  /** The server's Status. It is not enumerable, so that logging an error cannot print a Secret. */
  declare readonly status: Status | undefined;

  constructor(code: KrmErrorCode, message: string, details: KrmErrorDetails = {}) {
    super(message, details.cause === undefined ? {} : { cause: details.cause });
    this.code = code;
    this.httpStatus = details.httpStatus;
    this.causes = details.causes ?? [];
    this.retryAfterMs = details.retryAfterMs;
    Object.defineProperty(this, 'status', { value: details.status });
  }

  /** @internal What `JSON.stringify` prints. By itself it would leave out the message. */
  toJSON(): object {
    const { name, code, message, httpStatus, causes, retryAfterMs } = this;
    return { name, code, message, httpStatus, causes, retryAfterMs };
  }
}

/** Recognises a `KrmError`. Unlike `instanceof`, it works across the ESM and CommonJS builds. */
export function isKrmError(value: unknown): value is KrmError {
  return (value as Partial<Error> | undefined)?.name === 'KrmError';
}

/** Passes a `KrmError` through. Anything else came from a transport, so it is a network failure. */
export function toKrmError(error: unknown): KrmError {
  if (isKrmError(error)) return error;
  return new KrmError('NETWORK', 'The connection to the server failed.', { cause: error });
}
