import {
  type Observable,
  type OperatorFunction,
  asyncScheduler,
  catchError,
  concat,
  defer,
  filter,
  ignoreElements,
  of,
  repeat,
  startWith,
  takeWhile,
} from 'rxjs';
import { type KrmError, type KrmErrorCode, toKrmError } from '../../api/error.js';
import { checkNumbers } from '../../api/options.js';
import { type BackoffOptions, backoffMs, waitOrWake } from './backoff.js';
import { type StreamEvent, type StreamSignal, announcesLive, connectionEvent } from '../events.js';

/** When and how often a stream tries again. */
export interface RetryOptions {
  /** Ends the stream as `terminal` after this many retries in a row. By default there is no limit. */
  readonly maxRetries?: number | undefined;
  readonly backoff?: BackoffOptions | undefined;
  /** The source of jitter, from 0 up to 1. Default `Math.random`. */
  readonly random?: (() => number) | undefined;
}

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

// A starting API server answers 403 until it has loaded its RBAC rules.
const FORBIDDEN_RETRIES = 3;

// A connection that lasted this long was healthy, even if nothing happened on it.
const HEALTHY_MS = 30_000;

/**
 * Subscribes again, with backoff, whenever an attempt fails, and reports `connecting`, `retrying` and
 * `terminal` in band. An attempt must report even a clean end as an error. The result never errors,
 * and completes after `terminal`.
 */
export function reconnectWithBackoff(options: RetryOptions): OperatorFunction<StreamSignal, StreamEvent> {
  const { maxRetries = Infinity, backoff, random = Math.random } = options;
  checkNumbers({ maxRetries: maxRetries === Infinity ? undefined : maxRetries });
  checkNumbers({ 'backoff.initialMs': backoff?.initialMs, 'backoff.maxMs': backoff?.maxMs }, 1);

  return (attempt$) =>
    defer(() => {
      let failures = 0;
      let forbiddenRetriesLeft = 0;
      let liveSince: number | undefined;

      // Only data that arrives while live is progress. Headers and lists also come from a broken server.
      const observe = (signal: StreamSignal): signal is StreamEvent => {
        if (announcesLive(signal)) {
          liveSince ??= asyncScheduler.now();
          forbiddenRetriesLeft = FORBIDDEN_RETRIES;
        } else if (liveSince !== undefined && signal.type !== 'connection') {
          failures = 0;
        }
        return signal.type !== 'progress';
      };

      const recover = (error: KrmError): Observable<StreamEvent> => {
        if (liveSince !== undefined && asyncScheduler.now() - liveSince >= HEALTHY_MS) failures = 0;
        liveSince = undefined;
        const attempt = ++failures;
        const retryable =
          error.code === 'FORBIDDEN' ? forbiddenRetriesLeft-- > 0 : TRANSIENT.includes(error.code);
        if (!retryable || attempt > maxRetries)
          return of({ type: 'connection', state: { status: 'terminal', error } });

        const retryInMs = Math.max(backoffMs(attempt, random(), backoff), error.retryAfterMs ?? 0);
        const retrying: StreamEvent = {
          type: 'connection',
          state: { status: 'retrying', attempt, retryInMs, error },
        };
        return waitOrWake(retryInMs, error.retryAfterMs).pipe(ignoreElements(), startWith(retrying));
      };

      return concat(of(connectionEvent('connecting')), attempt$).pipe(
        filter(observe),
        catchError((error: unknown) => recover(toKrmError(error))),
        repeat(),
        takeWhile((event) => event.type !== 'connection' || event.state.status !== 'terminal', true),
      );
    });
}
