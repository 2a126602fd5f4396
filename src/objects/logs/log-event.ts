import type { KrmError } from '../../api/error.js';
import type { ObjectName } from '../../api/kubernetes/object.js';
import { isMissing } from '../stored-name.js';
import type { LogLine } from './log-lines.js';

/** What `podLogs` emits. It completes after `ended` or `failed`, and never errors. */
export type LogEvent =
  | LogLine
  /** A followed log has caught up, and waits for more. */
  | { readonly type: 'live' }
  /**
   * The connection broke, or the container has not started yet. It goes on by itself, with waits of up to 10 s or
   * the server's `Retry-After`.
   */
  | {
      readonly type: 'retrying';
      /** Counts failures in a row. */
      readonly attempt: number;
      readonly retryInMs: number;
      readonly error: KrmError;
    }
  | {
      readonly type: 'ended';
      /** `end-of-log` is for a log that is not followed. For one that is, a Pod that was replaced counts as deleted. */
      readonly reason: 'end-of-log' | 'container-exited' | 'pod-deleted';
      /** The container's, when the Pod still shows it. */
      readonly exitCode?: number;
    }
  /** A failure that waiting would not mend, or any failure of a log that is not followed. */
  | { readonly type: 'failed'; readonly error: KrmError };

/** The last event of a log that cannot go on. */
export function lastEvent(error: KrmError, pod: ObjectName): LogEvent {
  return isMissing(error, pod) ? { type: 'ended', reason: 'pod-deleted' } : { type: 'failed', error };
}
