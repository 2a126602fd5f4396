import {
  EMPTY,
  type MonoTypeOperatorFunction,
  NEVER,
  type Observable,
  asyncScheduler,
  concat,
  defer,
  delay,
  endWith,
  identity,
  map,
  merge,
  mergeMap,
  observeOn,
  of,
  switchMap,
  take,
  takeWhile,
  throwError,
  timer,
} from 'rxjs';
import type { TransportEvent } from '../api/http/transport.js';
import type { WatchEnding } from './fault-types.js';
import type { Fault } from './faults.js';
import type { FakeRequest } from './request.js';
import { listExpired } from './server/list.js';
import { Refusal } from './server/refusal.js';
import { type Response$, inStreamRefusal, refusalResponse } from './server/response.js';
import type { ServerState } from './server/server.js';
import { watchExpired } from './server/watch.js';

/** What breaks into an open watch. */
export type Interruption = WatchEnding | 'stall';

/** The response to a request that meets a fault. `serve` has the server act on the request. */
export function underFault(
  fault: Fault,
  request: FakeRequest,
  serve: () => Response$,
  { gate, storage }: ServerState,
): Response$ {
  switch (fault.type) {
    case 'status': {
      const { status, message = 'an injected fault', retryAfterSeconds } = fault;
      const refusal = new Refusal(
        status,
        message,
        retryAfterSeconds ? { details: { retryAfterSeconds } } : {},
      );
      return fault.inStream ? inStreamRefusal(refusal) : refusalResponse(refusal);
    }
    case 'lost-request':
      return noAnswer(fault.silent);
    case 'lost-response':
      serve();
      return fault.status
        ? refusalResponse(new Refusal(fault.status, 'the response was lost'))
        : noAnswer(fault.silent);
    case 'slow-response':
      return serve().pipe(later(fault.delayMs));
    case 'late-write':
      asyncScheduler.schedule(() => void serve(), fault.delayMs);
      return noAnswer(fault.silent);
    case 'held-echo':
      gate.hold(fault.delayMs);
      return serve();
    case 'dropped-watch':
      return serve().pipe(interruptedAfter(fault.afterMs, fault.ending ?? 'error'));
    case 'stalled-watch':
      return serve().pipe(interruptedAfter(fault.afterMs, 'stall'));
    case 'lagging-watch':
      return serve().pipe(
        mergeMap((event) => of(event).pipe(typeof event === 'string' ? delay(fault.delayMs) : identity)),
      );
    case 'held-headers':
      // The network applies it, on top of any other fault.
      return serve();
    case 'expired-history':
      if (request.verb === 'list') return refusalResponse(listExpired());
      return inStreamRefusal(watchExpired(Number(request.query.resourceVersion ?? 0), storage.version + 1));
  }
}

/** Delays everything, errors and the end included. Without a delay it stays synchronous. */
export function later<T>(delayMs: number): MonoTypeOperatorFunction<T> {
  return delayMs ? observeOn(asyncScheduler, delayMs) : identity;
}

/** Lets the head of a response through only with its first text, or at its clean end. An error loses it. */
export function holdHeaders(response$: Response$): Response$ {
  return defer(() => {
    const held: TransportEvent[] = [];
    const released$ = response$.pipe(
      mergeMap((event) => {
        held.push(event);
        return typeof event === 'string' ? held.splice(0) : [];
      }),
    );
    return concat(
      released$,
      defer(() => held),
    );
  });
}

/** Follows a response until the first interruption, and then does what that says. */
export function interruptedBy(
  interruptions$: Observable<Interruption>,
): MonoTypeOperatorFunction<TransportEvent> {
  return (response$) =>
    merge(interruptions$.pipe(take(1), map(aftermath)), of(response$)).pipe(
      switchMap((part$) => part$.pipe(endWith(undefined))),
      takeWhile((event) => event !== undefined),
    );
}

function interruptedAfter(
  afterMs: number | undefined,
  how: Interruption,
): MonoTypeOperatorFunction<TransportEvent> {
  if (afterMs) return interruptedBy(timer(afterMs).pipe(map(() => how)));
  return (response$) => concat(response$.pipe(take(1)), aftermath(how));
}

function aftermath(how: Interruption): Response$ {
  if (how === 'cut') return of('{"type":"MODIFIED","object":{"kind":');
  return how === 'end' ? EMPTY : noAnswer(how === 'stall');
}

/** A `TypeError` is what `fetch` reports for a broken connection. */
function noAnswer(silent: boolean | undefined): Observable<never> {
  return silent ? NEVER : throwError(() => new TypeError('The fake cluster broke the connection.'));
}
