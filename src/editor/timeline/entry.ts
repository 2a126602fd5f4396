import type { KrmErrorCode } from '../../api/error.js';
import type { ConnectionState } from '../../streams/events.js';
import type { SaveOutcome } from '../outcome.js';
import type { EditorState } from '../state.js';

/**
 * One thing that happened, as plain JSON. More types may be added.
 *
 * - `connection`: the connection has changed. A failure has `code` and `httpStatus`.
 * - `event`: the source delivered an object or a deletion, even a stale one.
 * - `edit`, `restored`: the person acted at `paths`, or a stored draft came back.
 * - `request`: a save's write or read started. A write has its `version` and `paths`.
 * - `answer`: that request ended, with or without a response. A failure has `code`, `httpStatus` and the `paths`
 *   that were refused.
 * - `phase`, `removed`: the phase changed or the object returned, or the object left the store.
 * - `conflicts`: other `paths` are in conflict than before.
 * - `outcome`: a save or a confirm ended.
 * - `last-save`: more is known of the last save. `paths` are those that were not kept.
 *
 * It holds no value of any field. `paths` are printed as by `formatPath`, with `*` for the values that select a
 * list item, as in `spec.containers[name=*].image`. The keys of maps are part of a path, and do show.
 */
export type TimelineEntry = {
  /** Milliseconds on the clock of RxJS's `asyncScheduler`: since 1970, or virtual time in a test. */
  readonly at: number;
  /** The object that it is about. A connection has none. */
  readonly uid?: string;
  /** The `resourceVersion` that an event brought, a write was made against or made, or a read left in the store. */
  readonly version?: string;
  /** The fields that were edited, are written, are in conflict, or were refused or not kept. */
  readonly paths?: readonly string[];
  /** What failed. The error's message is left out, since a server's words can quote values. */
  readonly code?: KrmErrorCode;
  /** The HTTP status of a failure, if it had one. */
  readonly httpStatus?: number;
} & (
  | { readonly type: 'connection'; readonly status: ConnectionState['status'] }
  | { readonly type: 'event'; readonly event: 'added' | 'modified' | 'deleted' }
  | { readonly type: 'edit' | 'restored' | 'conflicts' | 'removed' }
  | { readonly type: 'request'; readonly method: 'PATCH' | 'GET' }
  | { readonly type: 'answer'; readonly method: 'PATCH' | 'GET'; readonly ok: boolean }
  | { readonly type: 'phase'; readonly phase: EditorState['phase'] }
  | { readonly type: 'outcome'; readonly outcome: SaveOutcome['type'] }
  | { readonly type: 'last-save'; readonly lastSave: NonNullable<EditorState['lastSave']> }
);
