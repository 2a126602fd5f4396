import { type Observable, asyncScheduler, catchError, defer, filter, map, tap } from 'rxjs';
import { KrmError, toKrmError } from '../../api/error.js';
import { splitLines } from '../../api/framing/lines.js';
import type { ResponseHead } from '../../api/http/transport.js';
import { connectionEvent } from '../events.js';
import type { PresumedLive, WatchSignal } from '../operators/signals.js';
import { type Collection, type Query, requestCollection } from './collection.js';
import { failWhenOverdue } from './fail-when-overdue.js';
import { PRESUMED_HEAD } from './presume-accepted.js';
import { type WatchFrame, decodeFrame } from './watch-frames.js';

/** What one WATCH request emits: its acceptance, then its frames. A presumed acceptance may be confirmed. */
export type WatchPart = { readonly type: 'accepted'; readonly presumed: boolean } | WatchFrame;

// An end this close to the requested time is the server keeping to it; the two clocks differ a little.
const EARLY_END_MS = 1000;

// A server that has not ended the watch this long after the requested time is not reachable any more.
const OVERDUE_MS = 5000;

const PRESUMED_LIVE: PresumedLive = { type: 'connection', state: { status: 'live' }, presumed: true };

/** One WATCH request. It completes only when the server ends it on time; any other end is an error. */
export function watchOnce(
  collection: Collection,
  start: Query,
  timeoutSeconds: number,
): Observable<WatchPart> {
  return defer(() => {
    const dueAt = asyncScheduler.now() + timeoutSeconds * 1000;
    const query = { watch: 1, ...start, allowWatchBookmarks: 'true', timeoutSeconds };
    // The server's clock starts with its headers. Where those are held back, it started with the request.
    const remainingMs = (head: unknown): number =>
      head === PRESUMED_HEAD ? dueAt - asyncScheduler.now() : timeoutSeconds * 1000;

    return requestCollection(collection, 'watch', query).pipe(
      catchError(explainNoWatch),
      failWhenOverdue((head) => remainingMs(head) + OVERDUE_MS),
      splitLines<ResponseHead>,
      filter((line) => line !== '' && line !== '\r'),
      map((line): WatchPart =>
        typeof line === 'string'
          ? decodeFrame(line, collection)
          : { type: 'accepted', presumed: line === PRESUMED_HEAD },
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

/** A part of a watch in the words of the operators. */
export function toSignals(part: WatchPart): WatchSignal[] {
  if (part.type === 'accepted') return [part.presumed ? PRESUMED_LIVE : connectionEvent('live')];
  const checkpoint: WatchSignal = { type: 'checkpoint', version: part.version };
  return part.type === 'change' ? [part.event, checkpoint] : [checkpoint];
}

/** A watch follows a list, so its refusal may well leave polling open. */
function explainNoWatch(thrown: unknown): never {
  const { code, message, httpStatus, status, retryAfterMs } = toKrmError(thrown);
  if (httpStatus !== 403 && httpStatus !== 405) throw thrown;
  const explained =
    httpStatus === 403
      ? `${message.replace(/\.$/, '')}. For someone who may list but not watch, use polledSource.`
      : 'This resource cannot be watched (HTTP 405). Use polledSource, which only lists.';
  throw new KrmError(code, explained, { httpStatus, status, retryAfterMs });
}
