import type { KrmError, KrmErrorCode } from '../../api/error.js';
import { stringifyExact } from './exact-json.js';

/** An event, serialised once for all subscribers. `body` is what follows its `seq` and `type` in a frame. */
export type Update =
  | { readonly type: 'reset' | 'synced' | 'error'; readonly body: Uint8Array }
  | { readonly type: 'added' | 'modified' | 'deleted'; readonly uid: string; readonly body: Uint8Array };

/** The codes of the protocol's `error` event. */
export type StreamErrorCode =
  | 'FORBIDDEN'
  | 'UNAUTHENTICATED'
  | 'SCOPE_INVALID'
  | 'SLOW_CONSUMER'
  | 'RESYNC_REQUIRED'
  | 'UPSTREAM_UNAVAILABLE'
  | 'INTERNAL';

/** The fields of an `error` event. */
export interface StreamError {
  readonly code: StreamErrorCode;
  readonly message: string;
  readonly terminal: boolean;
  readonly retryAfterMs?: number | undefined;
}

const ON_THE_WIRE: Partial<Record<KrmErrorCode, readonly [StreamErrorCode, terminal: boolean]>> = {
  UNAUTHENTICATED: ['UNAUTHENTICATED', true],
  FORBIDDEN: ['FORBIDDEN', true],
  BAD_REQUEST: ['SCOPE_INVALID', true],
  SCOPE_INVALID: ['SCOPE_INVALID', true],
  SLOW_CONSUMER: ['SLOW_CONSUMER', true],
  UNEXPECTED_RESPONSE: ['INTERNAL', true],
  RATE_LIMITED: ['UPSTREAM_UNAVAILABLE', false],
  UPSTREAM_UNAVAILABLE: ['UPSTREAM_UNAVAILABLE', false],
};

/** The comment that keeps a quiet connection open. */
export const HEARTBEAT = ': heartbeat\n\n';

/** Ends a snapshot. */
export const SYNCED: Update = { type: 'synced', body: bytesOf('}\n\n') };

/** Goes before every snapshot but a connection's first. */
export const RESYNC = errorUpdate({
  code: 'RESYNC_REQUIRED',
  message: 'The watch lost its place. A new snapshot follows.',
  terminal: false,
});

/** Serialises an event's fields. */
export function bodyOf(fields: object): Uint8Array {
  return bytesOf(`,${stringifyExact(fields).slice(1)}\n\n`);
}

/** A Buffer, since Node wraps any other array at every write. Not from the pool, where it would pin a whole slab. */
function bytesOf(text: string): Buffer {
  return Buffer.from(new TextEncoder().encode(text).buffer);
}

/** What stands before an update's body in a frame. It is all that differs between subscribers. */
export function frameStart(seq: number, { type }: Update): string {
  return `data: {"seq":${seq},"type":"${type}"`;
}

/** One of the gateway's own errors in the protocol's words. An upstream's error must be reworded first. */
export function streamErrorOf({ code: cause, message, retryAfterMs }: KrmError): StreamError {
  const [code, terminal] = ON_THE_WIRE[cause] ?? ['INTERNAL', false];
  return { code, message, terminal, retryAfterMs };
}

/** The `error` event with these fields. */
export function errorUpdate(error: StreamError): Update {
  return { type: 'error', body: bodyOf(error) };
}
