import {
  EMPTY,
  type Observable,
  type OperatorFunction,
  asyncScheduler,
  concat,
  defer,
  filter,
  mergeMap,
  tap,
} from 'rxjs';
import type { Checkpoint, Cursor } from './checkpoint.js';
import type { Collection } from '../native/collection.js';
import { type StreamEvent, type StreamSignal, connectionEvent } from '../events.js';
import { type ListSignal, probeVersion } from '../native/list.js';
import { type RenewedSignal, renewOnTime } from './renew-on-time.js';
import { type WatchSignal, watchOnce } from '../native/watch-request.js';

// A watch that ends sooner than this, with nothing, was refused in all but name.
const EMPTY_WATCH_MS = 1000;

// The API server sends a watch's headers at once, or after 3 s when its cache is behind.
const HELD_BACK_MS = 10_000;

/**
 * Follows a list with a watch from its version, and keeps the checkpoint in step with what is passed on.
 * Subscribed again while the cursor holds a checkpoint, it skips the list and resumes from there.
 */
export function resumeFromCheckpoint(
  cursor: Cursor,
  collection: Collection,
): OperatorFunction<ListSignal, StreamSignal> {
  const recordListed = (signal: ListSignal): signal is StreamEvent => {
    if (signal.type !== 'listed') return true;
    cursor.checkpoint = { version: signal.version, synced: false, doubted: false, emptyWatches: 0 };
    return false;
  };
  return (list$) =>
    concat(
      defer(() => (cursor.checkpoint ? EMPTY : list$.pipe(filter(recordListed)))),
      defer(() => (cursor.checkpoint ? watchFrom(cursor.checkpoint, collection) : EMPTY)),
    );
}

function watchFrom(checkpoint: Checkpoint, collection: Collection): Observable<StreamSignal> {
  const probe$ = checkpoint.doubted ? probeVersion(collection, checkpoint.version) : EMPTY;
  const watch$ = defer(() => watchOnce(collection, checkpoint).pipe(recordHealth(checkpoint)));
  return concat(probe$, watch$.pipe(renewOnTime, passOn(checkpoint)));
}

/** Notes on the checkpoint how one watch went, which decides how the next attempt begins. */
function recordHealth(checkpoint: Checkpoint): OperatorFunction<WatchSignal, WatchSignal> {
  const from = checkpoint.version;
  const sentAt = asyncScheduler.now();
  let acceptedAt: number | undefined;
  checkpoint.doubted = true;
  const ended = (): void => {
    const now = asyncScheduler.now();
    const empty =
      acceptedAt !== undefined && checkpoint.version === from && now - acceptedAt < EMPTY_WATCH_MS;
    checkpoint.heldBack = (acceptedAt ?? now) - sentAt >= HELD_BACK_MS;
    checkpoint.emptyWatches = empty ? checkpoint.emptyWatches + 1 : 0;
  };
  return tap({
    next(signal) {
      if (signal.type !== 'accepted') return;
      acceptedAt = asyncScheduler.now();
      checkpoint.doubted = false;
    },
    error: ended,
    complete: ended,
  });
}

/** Turns a watch's signals into stream events, and moves the checkpoint with them. */
function passOn(checkpoint: Checkpoint): OperatorFunction<RenewedSignal, StreamSignal> {
  let live = false;
  return mergeMap((signal): StreamSignal[] => {
    if (signal.type === 'frame') {
      const repeatedBookmark = signal.signal.type === 'progress' && signal.version === checkpoint.version;
      checkpoint.version = signal.version;
      return repeatedBookmark ? [] : [signal.signal];
    }
    if (live === (signal.type === 'accepted')) return [];
    live = !live;
    const state = connectionEvent(live ? 'live' : 'connecting');
    if (checkpoint.synced) return [state];
    checkpoint.synced = true;
    return [{ type: 'synced' }, state];
  });
}
