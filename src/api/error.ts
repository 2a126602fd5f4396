import type { Path } from '../json/path.js';

/**
 * What went wrong, in one set for native and gateway sources. More codes may be added. The manual's page on errors
 * lists the usual cause of each.
 */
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
  /** The field as the server spelled it. It is empty for a cause about the whole object. */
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

/**
 * Every failure that this library throws or reports. Misuse throws at the call and changes nothing. Any other failure
 * is a value: a connection state, the outcome of a write, or an event of a log.
 *
 * `message` is for a person, and its wording may change. `cause` is what was thrown underneath. `JSON.stringify`
 * gives every field but `status` and `cause`.
 *
 * @example
 * ```ts
 * import { KrmError } from 'krm-rx';
 *
 * // For the `write` of a `customSource`. The save is then `refused`, with the reason on its field.
 * export function checkText(text: string): void {
 *   if (text !== '') return;
 *   const causes = [{ path: ['text'], field: 'text', message: 'must not be empty' }];
 *   throw new KrmError('INVALID', 'The note is not valid.', { causes });
 * }
 * ```
 */
export class KrmError extends Error {
  override readonly name = 'KrmError';
  /** What went wrong, for a program to decide by. */
  readonly code: KrmErrorCode;
  /** The HTTP status, or the code of a Status that arrived inside a watch. */
  readonly httpStatus: number | undefined;
  /**
   * Why a write was refused, field by field. The first 1,000 causes that the server lists are reported.
   *
   * Where the server names no field, or only a map, the cause is put on the written value that is at fault:
   *
   * | Written | Cause |
   * | --- | --- |
   * | A number as an env `value`, or `replicas: 1.5` | `must be text`, `must be a whole number…` |
   * | A bad quantity, or bad base64 | `must be a quantity…`, `must be base64` |
   * | A bad label or annotation, also in a template | The server's reason, on that key |
   * | Too much data in a ConfigMap or Secret | `Too long`, on the one value written, or each that alone is too big |
   * | An unknown field, under `'Strict'` | `Unknown field` |
   */
  readonly causes: readonly Cause[];
  /** How long the server asked callers to wait. */
  readonly retryAfterMs: number | undefined;
  /** The server's Status. Do not log it: it can hold a whole Secret, which is why it is not enumerable. */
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

/**
 * Recognises a `KrmError`. Unlike `instanceof`, it works across the ESM and CommonJS builds.
 *
 * @example
 * ```ts
 * import { type Editor, isKrmError } from 'krm-rx';
 *
 * declare const editor: Editor;
 *
 * try {
 *   editor.set(['status', 'ready'], true);
 * } catch (error) {
 *   if (isKrmError(error)) console.log(error.code); // READ_ONLY
 * }
 * ```
 */
export function isKrmError(value: unknown): value is KrmError {
  return (value as Partial<Error> | undefined)?.name === 'KrmError';
}

/** Passes a `KrmError` through. Anything else came from a transport, so it is a network failure. */
export function toKrmError(error: unknown): KrmError {
  if (isKrmError(error)) return error;
  return new KrmError('NETWORK', 'The connection to the server failed.', { cause: error });
}
