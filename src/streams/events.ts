import type { KrmError } from '../api/error.js';
import type { KrmObject, ObjectIdentity, Redaction } from '../api/kubernetes/object.js';

/** Where a connection stands. Saving is possible only while it is `live`. No failure empties a store. */
export type ConnectionState =
  /** A list, a resume or a slow renewal is waiting for the server. */
  | { readonly status: 'connecting' }
  /** A list is arriving, or is complete and waits for its watch to be accepted. */
  | { readonly status: 'syncing' }
  /** The watch is open, or presumed to be: see the option `presumeLive`. */
  | { readonly status: 'live' }
  /** An attempt failed, and another follows by itself. */
  | {
      readonly status: 'retrying';
      /** Counts failures in a row, from 1. */
      readonly attempt: number;
      readonly retryInMs: number;
      readonly error: KrmError;
    }
  /** Retrying would not help. A store's `reconnect()` starts again. */
  | { readonly status: 'terminal'; readonly error: KrmError }
  /** The store was closed. */
  | { readonly status: 'closed' };

/**
 * What a watch emits. A snapshot is `reset`, an `added` for each member, and `synced`. The connection's state
 * travels in the same stream, so it is ordered with the data.
 */
export type StreamEvent<T = KrmObject> =
  /** A snapshot begins. Remove nothing yet. */
  | { readonly type: 'reset' }
  /** The whole object, with `kind` and `apiVersion`. */
  | { readonly type: 'added'; readonly object: T; readonly redacted?: readonly Redaction[] }
  | { readonly type: 'modified'; readonly object: T; readonly redacted?: readonly Redaction[] }
  /** The object has left the scope. */
  | { readonly type: 'deleted'; readonly identity: ObjectIdentity }
  /** The snapshot is complete and its watch accepted. Remove what was not `added` since `reset`. */
  | { readonly type: 'synced' }
  | { readonly type: 'connection'; readonly state: ConnectionState };

/** The event that announces a state without details. */
export function connectionEvent(
  status: 'connecting' | 'syncing' | 'live',
): Extract<StreamEvent, { type: 'connection' }> {
  return { type: 'connection', state: { status } };
}
