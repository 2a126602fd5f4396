import type { KrmError } from '../api/error.js';
import type { KrmObject, ObjectIdentity, Redaction } from '../api/kubernetes/object.js';

/** Where a connection stands. Saving is possible only while it is `live`. */
export type ConnectionState =
  | { readonly status: 'connecting' }
  | { readonly status: 'syncing' }
  | { readonly status: 'live' }
  | {
      readonly status: 'retrying';
      /** Counts failures in a row, from 1. */
      readonly attempt: number;
      readonly retryInMs: number;
      readonly error: KrmError;
    }
  | { readonly status: 'terminal'; readonly error: KrmError }
  | { readonly status: 'closed' };

/**
 * What a watch emits. A snapshot is `reset`, an `added` for each member, and `synced`. The connection's state
 * travels in the same stream, so it is ordered with the data.
 */
export type StreamEvent<T = KrmObject> =
  | { readonly type: 'reset' }
  | { readonly type: 'added'; readonly object: T; readonly redacted?: readonly Redaction[] }
  | { readonly type: 'modified'; readonly object: T; readonly redacted?: readonly Redaction[] }
  | { readonly type: 'deleted'; readonly identity: ObjectIdentity }
  | { readonly type: 'synced' }
  | { readonly type: 'connection'; readonly state: ConnectionState };

/** The event that announces a state without details. */
export function connectionEvent(
  status: 'connecting' | 'syncing' | 'live',
): Extract<StreamEvent, { type: 'connection' }> {
  return { type: 'connection', state: { status } };
}
