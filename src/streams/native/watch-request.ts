import { type Observable, asyncScheduler, defer, filter, map, tap } from 'rxjs';
import { KrmError } from '../../api/error.js';
import { splitLines } from '../../api/framing/lines.js';
import type { ResponseHead } from '../../api/http/transport.js';
import type { Checkpoint } from '../operators/checkpoint.js';
import { type Collection, requestCollection } from './collection.js';
import { failWhenOverdue } from '../operators/fail-when-overdue.js';
import { type WatchFrame, decodeFrame } from './watch-frames.js';

/** What one WATCH request emits: its acceptance, then its frames. */
export type WatchSignal = { readonly type: 'accepted' } | WatchFrame;

// An end this close to the requested time is the server keeping to it; the two clocks differ a little.
const EARLY_END_MS = 1000;

// A server that has not ended the watch this long after the requested time is not reachable any more.
const OVERDUE_MS = 5000;

// A buffering proxy releases a response at its end. That must come before the wait for headers runs out.
const HELD_BACK_SECONDS = 12;

/** One WATCH from a checkpoint. It completes only when the server ends it on time; any other end is an error. */
export function watchOnce(
  collection: Collection,
  { version, heldBack }: Checkpoint,
): Observable<WatchSignal> {
  return defer(() => {
    // Under a minute passes the idle limits of common proxies, and has Kubernetes check RBAC that often.
    const timeoutSeconds = (heldBack ? HELD_BACK_SECONDS : 45) + Math.round(collection.random() * 10);
    const dueAt = asyncScheduler.now() + timeoutSeconds * 1000;
    const query = { watch: 1, resourceVersion: version, allowWatchBookmarks: 'true', timeoutSeconds };
    return requestCollection(collection, 'watch', query).pipe(
      failWhenOverdue(timeoutSeconds * 1000 + OVERDUE_MS),
      splitLines<ResponseHead>,
      filter((line) => line !== '' && line !== '\r'),
      map((line): WatchSignal =>
        typeof line === 'string' ? decodeFrame(line, collection.parse) : { type: 'accepted' },
      ),
      tap({
        complete() {
          if (asyncScheduler.now() >= dueAt - EARLY_END_MS) return;
          throw new KrmError('DISCONNECTED', 'The server ended the watch early.');
        },
      }),
    );
  });
}
