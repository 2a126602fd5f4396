import {
  NEVER,
  type Observable,
  type OperatorFunction,
  catchError,
  concat,
  defer,
  filter,
  ignoreElements,
  map,
  of,
  repeat,
  startWith,
  takeWhile,
  throwError,
} from 'rxjs';
import { KrmError } from '../../api/error.js';
import { type KnownKeys, refuseNearMisses } from '../../api/near-miss.js';
import { checkNumbers } from '../../api/options.js';
import { type StreamEvent, connectionEvent } from '../events.js';
import { type BackoffOptions, backoffMs, waitOrWake } from './backoff.js';
import { FailureCount } from './failure-count.js';
import { toWatchError } from './failures.js';
import {
  type Checkpoint,
  type Interruption,
  type WatchSignal,
  announcesLive,
  isPresumed,
} from './signals.js';

/** When and how often a stream tries again. */
export interface RetryOptions {
  /** Ends the stream as `terminal` after this many retries in a row. By default there is no limit. */
  readonly maxRetries?: number | undefined;
  /**
   * The first and the longest wait between attempts. The wait doubles each time, loses up to half to jitter, and is
   * never shorter than the server's `Retry-After`. An `online` event, or a return to the tab, cuts it short.
   *
   * It starts over after an event, a new bookmark or 30 s of being `live`. Headers, a list or a presumed watch alone
   * do not reset it, so a server that fails right after them is not hammered.
   */
  readonly backoff?: BackoffOptions | undefined;
  /** The source of jitter, from 0 up to 1. Fix it in tests. Default `Math.random`. */
  readonly random?: (() => number) | undefined;
}

/** The keys of `RetryOptions`, for the near-miss check. */
export const RETRY_KEYS: KnownKeys<RetryOptions> = {
  maxRetries: 'number',
  backoff: 'object',
  random: 'function',
};

/** A stream for `customSource` may also send a whole snapshot as one event. */
type PassedOn = StreamEvent | { readonly type: 'snapshot' };
type Signal = PassedOn | Checkpoint | Interruption;

/** What follows a failure: the state to show, and the wait before the next attempt. */
interface Verdict {
  readonly event: PassedOn;
  readonly ready$: Observable<unknown>;
}

/**
 * Subscribes to its source again whenever that fails or ends, after a wait that doubles, and reports
 * `connecting`, `retrying` and `terminal` in band. It also sets the wait of each `Interruption`, so failures are
 * counted once across a whole pipe. The count starts over only on progress: an event or a checkpoint after
 * the snapshot, or 30 s of being live.
 *
 * The result never errors, and completes after `terminal`. That follows a refusal which waiting would not
 * mend, such as a 404, or `maxRetries`. An error that is no `KrmError` is judged by the HTTP status in its
 * `status`, `code` or `statusCode`. Without one it is a network failure.
 *
 * It takes checkpoints and interruptions out, so it goes after `resumeFromCheckpoint` and `relistOn410`. Operators of
 * your own can stand between the three, if they pass on what they do not know. One that delays items by a second or
 * more belongs after this one.
 *
 * @example
 * ```ts
 * import { type CustomSourceEvent, LiveResourceStore, customSource, reconnectWithBackoff } from 'krm-rx';
 * import { webSocket } from 'rxjs/webSocket';
 *
 * // A socket that sends a snapshot, and then each change.
 * const events$ = webSocket<CustomSourceEvent>('wss://example.com/api/widgets').pipe(
 *   reconnectWithBackoff({ maxRetries: 10, backoff: { maxMs: 5000 } }),
 * );
 * const scope = { version: 'v1', resource: 'widgets' };
 * const store = new LiveResourceStore(customSource({ scope, events$ }));
 *
 * // connecting, live, retrying, connecting, live …
 * store.connection$.subscribe(({ status }) => console.log(status));
 * ```
 */
export function reconnectWithBackoff<Event extends { readonly type: string } = WatchSignal>(
  options?: RetryOptions,
): OperatorFunction<
  Event,
  Exclude<Event, Checkpoint | Interruption> | Extract<StreamEvent, { type: 'connection' }>
>;
export function reconnectWithBackoff(options: RetryOptions = {}): OperatorFunction<Signal, PassedOn> {
  const { maxRetries = Infinity, backoff, random = Math.random } = options;
  refuseNearMisses('the retry options', options, RETRY_KEYS);
  refuseNearMisses('backoff', backoff, { initialMs: 'number', maxMs: 'number' });
  checkNumbers({ maxRetries: maxRetries === Infinity ? undefined : maxRetries });
  checkNumbers({ 'backoff.initialMs': backoff?.initialMs, 'backoff.maxMs': backoff?.maxMs }, 1);

  // A clean end is a failure too, so that every ending takes one path.
  const ended$ = throwError(() => new KrmError('DISCONNECTED', 'The server ended the stream.'));

  return (source$) =>
    defer(() => {
      const count = new FailureCount();

      const judge = (error: KrmError): Verdict => {
        const { attempt, retryable } = count.failed(error);
        if (!retryable || attempt > maxRetries) {
          return { event: { type: 'connection', state: { status: 'terminal', error } }, ready$: NEVER };
        }
        const retryInMs = Math.max(backoffMs(attempt, random(), backoff), error.retryAfterMs ?? 0);
        return {
          event: { type: 'connection', state: { status: 'retrying', attempt, retryInMs, error } },
          ready$: waitOrWake(retryInMs, error.retryAfterMs),
        };
      };

      const toEvent = (signal: Signal): PassedOn | undefined => {
        if (signal.type === 'interrupted') {
          const { event, ready$ } = judge(signal.error);
          signal.waitUntil(ready$);
          return event;
        }
        if (signal.type === 'reset') {
          count.notLive();
        } else if (signal.type === 'synced' || signal.type === 'snapshot') {
          // Not every stream says `live` after its snapshot.
          count.live(false);
        } else if (signal.type !== 'connection') {
          count.data();
        } else if (announcesLive(signal)) {
          count.live(isPresumed(signal));
          return connectionEvent('live');
        }
        return signal.type === 'checkpoint' ? undefined : signal;
      };

      return concat(of(connectionEvent('connecting')), source$, ended$).pipe(
        map(toEvent),
        filter((event) => event !== undefined),
        catchError((thrown: unknown) => {
          const { event, ready$ } = judge(toWatchError(thrown));
          return ready$.pipe(ignoreElements(), startWith(event));
        }),
        repeat(),
        dropRepeatedStates(),
        takeWhile((event) => event.type !== 'connection' || event.state.status !== 'terminal', true),
      );
    });
}

/** Each renewal of a watch says `live` again, which is no news. */
function dropRepeatedStates(): OperatorFunction<PassedOn, PassedOn> {
  let shown: string | undefined;
  return filter((event) => {
    if (event.type !== 'connection') return true;
    const repeated = event.state.status === shown && shown !== 'retrying';
    shown = event.state.status;
    return !repeated;
  });
}
