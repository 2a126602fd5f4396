import {
  EMPTY,
  type Observable,
  asyncScheduler,
  catchError,
  concat,
  concatMap,
  defer,
  filter,
  identity,
  ignoreElements,
  map,
  of,
  repeat,
  startWith,
  takeWhile,
  throwError,
} from 'rxjs';
import { KrmError, toKrmError } from '../../api/error.js';
import { metadataText } from '../../api/kubernetes/object.js';
import { oneLine } from '../../api/kubernetes/status.js';
import { backoffMs, waitOrWake } from '../../streams/operators/backoff.js';
import { FailureCount } from '../../streams/operators/failure-count.js';
import type { StoredName } from '../stored-name.js';
import { type ContainerState, containerState, defaultContainer } from './container-state.js';
import { type LogEvent, lastEvent } from './log-event.js';
import { logLines } from './log-lines.js';
import { LogPosition } from './log-position.js';
import type { LogQuery, LogRequests } from './log-requests.js';

type State = ContainerState | { readonly type: 'replaced' };

// Somebody is looking at the log, and may be waiting for its container to start.
const BACKOFF = { maxMs: 10_000 };

// A kubelet looks once a second whether the container that it follows still runs.
const AT_ONCE_MS = 5000;

/**
 * One subscriber's way through the log of one run of a container. Each round reads the Pod, catches up, and follows.
 *
 * The Pod is read because a response ends just as cleanly when the API server loses its kubelet. Catching up is a
 * request of its own because it always answers, while Firefox and some proxies hold back a quiet stream's headers.
 */
export class LogFollower {
  readonly #requests: LogRequests;
  readonly #pod: StoredName;
  readonly #position = new LogPosition();
  readonly #failures = new FailureCount();
  readonly #startedAt = asyncScheduler.now();
  readonly #sinceSeconds: number | undefined;
  #container: string | undefined;
  #tailLines: number | undefined;
  #run: number | undefined;
  #live = false;
  /** How many responses in a row have ended cleanly, all but the first at once. */
  #cleanEnds = 0;

  constructor(requests: LogRequests, pod: StoredName, { container, tailLines, sinceSeconds }: LogQuery) {
    this.#requests = requests;
    this.#pod = pod;
    this.#container = container;
    this.#tailLines = tailLines;
    this.#sinceSeconds = sinceSeconds;
  }

  events(): Observable<LogEvent> {
    return this.#readState().pipe(
      concatMap((state) => this.#round(state)),
      catchError((error: unknown) => this.#recover(toKrmError(error))),
      repeat(),
      takeWhile(({ type }) => type !== 'ended' && type !== 'failed', true),
    );
  }

  #readState(): Observable<State> {
    return this.#requests.pod$.pipe(
      map((pod): State => {
        if (metadataText(pod, 'uid') !== this.#pod.uid) return { type: 'replaced' };
        this.#container ??= defaultContainer(pod);
        return containerState(pod, this.#container, this.#run);
      }),
      catchError((error: unknown) => {
        if (toKrmError(error).code !== 'FORBIDDEN') throw error;
        // A role may have the log without the Pod. Only a container that has exited ends its log again and again.
        return of<State>(this.#cleanEnds > 1 ? { type: 'exited', log: 'current' } : { type: 'running' });
      }),
    );
  }

  #round(state: State): Observable<LogEvent> {
    if (state.type === 'replaced') return of({ type: 'ended', reason: 'pod-deleted' });
    if (state.type === 'waiting') {
      // Its log is still empty, so `tailLines` would only cut off lines that are written while we wait.
      this.#tailLines = undefined;
      throw new KrmError('UPSTREAM_UNAVAILABLE', `The container has not started: ${oneLine(state.reason)}.`);
    }
    this.#run ??= state.run;
    if (state.type === 'running') return concat(this.#catchUp({}), this.#follow());

    const { log, exitCode } = state;
    const ended$ = of({
      type: 'ended',
      reason: 'container-exited',
      ...(exitCode !== undefined && { exitCode }),
    } as const);
    if (log === 'none') return ended$;
    // A response may be cut short without a sign, so the log is at its end only when one brings nothing new.
    const before = this.#position.count;
    let atEnd: boolean | undefined;
    const isAtEnd = (): boolean => (atEnd ??= this.#position.count === before);
    return concat(
      this.#catchUp({ previous: log === 'previous' }, isAtEnd),
      defer(() => (isAtEnd() ? ended$ : EMPTY)),
    );
  }

  #catchUp(query: LogQuery, isWhole = (): boolean => false): Observable<LogEvent> {
    const tailLines = this.#position.count === 0 ? this.#tailLines : undefined;
    // Even a reader who wants no old line needs the last one, as the place to go on from.
    const tail = { tailLines: tailLines === 0 ? 1 : tailLines };
    const lines$ = this.#requests
      .read({ ...this.#start(), ...tail, ...query })
      .pipe(
        logLines(isWhole),
        filter(this.#position.newLines()),
        tailLines === 0 ? ignoreElements() : identity,
      );
    return concat(
      lines$,
      defer(() => {
        this.#tailLines = undefined;
        return EMPTY;
      }),
    );
  }

  /** Completes when the next round should begin at once. */
  #follow(): Observable<LogEvent> {
    return defer(() => {
      const [openedAt, wasLive] = [asyncScheduler.now(), this.#live];
      const cleanEnds = this.#cleanEnds;
      this.#cleanEnds = 0;
      this.#live = true;
      this.#failures.live(false);
      const ended$ = throwError(() => {
        this.#cleanEnds = asyncScheduler.now() - openedAt < AT_ONCE_MS ? cleanEnds + 1 : 1;
        return new KrmError('DISCONNECTED', 'The server ended the log while its container was running.');
      });
      const lines$ = this.#requests.follow(this.#start()).pipe(
        logLines(() => false),
        filter(this.#position.newLines()),
      );
      return concat(wasLive ? EMPTY : of({ type: 'live' } as const), lines$, ended$).pipe(
        catchError((thrown: unknown) => {
          const error = toKrmError(thrown);
          // A quiet log and a dead link look the same, and the next round tells them apart.
          if (error.code === 'TIMEOUT' && !error.httpStatus) return EMPTY;
          return this.#recover(error, !error.httpStatus);
        }),
      );
    });
  }

  /** `mayBeRoutine` is for a stream's end, as at the host's time limit. The first in a row is not reported. */
  #recover(error: KrmError, mayBeRoutine = false): Observable<LogEvent> {
    const { attempt, retryable } = this.#failures.failed(error);
    if (!retryable) return of(lastEvent(error, this.#pod));
    if (mayBeRoutine && attempt === 1) return EMPTY;
    this.#live = false;
    const retryInMs = Math.max(backoffMs(attempt, Math.random(), BACKOFF), error.retryAfterMs ?? 0);
    return waitOrWake(retryInMs, error.retryAfterMs).pipe(
      ignoreElements(),
      startWith<LogEvent>({ type: 'retrying', attempt, retryInMs, error }),
    );
  }

  /** Until there is a line to go on from, `sinceSeconds` grows, so that it keeps naming the same moment. */
  #start(): LogQuery {
    const { sinceTime } = this.#position;
    if (sinceTime || this.#sinceSeconds === undefined) return { container: this.#container, sinceTime };
    const elapsed = Math.ceil((asyncScheduler.now() - this.#startedAt) / 1000);
    return { container: this.#container, sinceSeconds: this.#sinceSeconds + elapsed };
  }
}
