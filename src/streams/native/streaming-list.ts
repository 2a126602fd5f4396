import {
  type Observable,
  catchError,
  defer,
  takeWhile,
  connect,
  merge,
  ignoreElements,
  timeout,
  tap,
} from 'rxjs';
import { KrmError, type KrmErrorCode, toKrmError } from '../../api/error.js';
import { mapToMany } from '../../api/map-to-many.js';
import { connectionEvent } from '../events.js';
import type { WatchSignal } from '../operators/signals.js';
import { type WatchPart, toSignals } from './watch-request.js';

// A server that ignores `sendInitialEvents` sends the objects, and then never says that they were all.
const SNAPSHOT_SILENCE_MS = 10_000;

// These would meet a paged list as well, so they say nothing about streaming.
const UNRELATED: readonly KrmErrorCode[] = ['NETWORK', 'RATE_LIMITED', 'UNAUTHENTICATED'];

/**
 * A snapshot from a streaming list, which then goes on as the first watch. Where the server refuses it, in a
 * status or in the stream, or never finishes the snapshot, `paged$` takes over: at once, and for every later
 * subscription too, unless the server was merely unavailable.
 */
export function streamOrPage(
  stream$: Observable<WatchPart>,
  paged$: Observable<WatchSignal>,
): Observable<WatchSignal> {
  let refused = false;
  return defer(() => {
    if (refused) return paged$;
    let phase: 'waiting' | 'snapshot' | 'watching' = 'waiting';

    const read = (part: WatchPart): WatchSignal[] => {
      if (phase === 'watching') return toSignals(part);
      if (part.type === 'accepted') return [];
      const signals: WatchSignal[] =
        phase === 'waiting' ? [connectionEvent('syncing'), { type: 'reset' }] : [];
      phase = endsSnapshot(part) ? 'watching' : 'snapshot';
      // The objects of a snapshot come in no order, so their versions are no checkpoints.
      if (part.type === 'change') return [...signals, part.event];
      return phase === 'watching' ? [...signals, ...toSignals(part), connectionEvent('live')] : signals;
    };

    const fallBack = (thrown: unknown): Observable<WatchSignal> => {
      const { code } = toKrmError(thrown);
      if (phase === 'watching' || UNRELATED.includes(code)) throw thrown;
      refused = code !== 'UPSTREAM_UNAVAILABLE';
      return paged$;
    };

    return stream$.pipe(requireWholeSnapshot, mapToMany(read), catchError(fallBack));
  });
}

function endsSnapshot(part: WatchPart): boolean {
  return part.type === 'bookmark' && part.endsSnapshot;
}

/** Fails when the stream falls silent, or ends, before its snapshot has. */
function requireWholeSnapshot(stream$: Observable<WatchPart>): Observable<WatchPart> {
  const unfinished = (): never => {
    throw new KrmError('TIMEOUT', 'The server did not finish the streaming list.');
  };
  return stream$.pipe(
    connect((parts$) =>
      merge(
        parts$.pipe(
          tap({ complete: unfinished }),
          takeWhile((part) => !endsSnapshot(part)),
          timeout({ each: SNAPSHOT_SILENCE_MS, with: unfinished }),
          ignoreElements(),
        ),
        parts$,
      ),
    ),
  );
}
