import { type Observable, type Subscription, catchError, filter, interval, of, takeUntil } from 'rxjs';
import { toKrmError } from '../../api/error.js';
import { HEARTBEAT_MS } from '../../api/gateway-protocol.js';
import type { Outlet } from './outlet.js';
import { HEARTBEAT, type Update, errorUpdate, frameOf, streamErrorOf } from './wire.js';

const RESYNC = errorUpdate({
  code: 'RESYNC_REQUIRED',
  message: 'The watch lost its place. A new snapshot follows.',
  terminal: false,
});

/** Numbers updates and writes them to one subscriber, with heartbeats. An error is the last event. */
export function deliver(updates$: Observable<Update>, outlet: Outlet): Subscription {
  let seq = 0;
  const send = (update: Update): void => {
    if (update.type === 'reset' && seq > 0) send(RESYNC);
    outlet.write(frameOf(++seq, update));
  };
  const subscription = updates$
    .pipe(
      catchError((error: unknown) => of(errorUpdate(streamErrorOf(toKrmError(error))))),
      takeUntil(outlet.closed$),
    )
    .subscribe({ next: send, complete: () => outlet.end() });
  const heartbeats$ = interval(HEARTBEAT_MS).pipe(filter(() => !outlet.full));
  subscription.add(heartbeats$.subscribe(() => outlet.write(HEARTBEAT)));
  return subscription;
}
