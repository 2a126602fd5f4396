import { type Observable, filter, interval, merge, takeUntil } from 'rxjs';
import { toKrmError } from '../../api/error.js';
import { HEARTBEAT_MS } from '../../api/gateway-protocol.js';
import type { Outlet } from './outlet.js';
import { HEARTBEAT, type Update, errorUpdate, frameStart, streamErrorOf } from './wire.js';

const RESYNC = errorUpdate({
  code: 'RESYNC_REQUIRED',
  message: 'The watch lost its place. A new snapshot follows.',
  terminal: false,
});

/** Writes an update to one subscriber. */
export type Send = (update: Update) => void;

/**
 * Runs one subscriber's session, with numbered frames and heartbeats. An error is the last event. The session
 * calls `send` itself, because each operator on an event's way is paid for once for every subscriber.
 */
export function deliver(outlet: Outlet, session: (send: Send) => Observable<never>): void {
  let seq = 0;
  const send: Send = (update) => {
    if (update.type === 'reset' && seq > 0) send(RESYNC);
    // Node joins both into one write to the socket. Copying the body for each subscriber costs far more.
    outlet.write(frameStart(++seq, update));
    outlet.write(update.body);
  };
  const heartbeats$ = interval(HEARTBEAT_MS).pipe(filter(() => !outlet.full));
  merge(session(send), heartbeats$)
    .pipe(takeUntil(outlet.closed$))
    .subscribe({
      next: () => outlet.write(HEARTBEAT),
      error(error: unknown) {
        send(errorUpdate(streamErrorOf(toKrmError(error))));
        outlet.end();
      },
    });
}
