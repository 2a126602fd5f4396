import { type Observable, interval, merge, takeUntil } from 'rxjs';
import { toKrmError } from '../../api/error.js';
import { HEARTBEAT_MS } from '../../api/gateway-protocol.js';
import type { Outlet } from './outlet.js';
import { errorUpdate, streamErrorOf } from './wire.js';

/** Runs one subscriber's session, with heartbeats, until its connection ends. An error is the last event. */
export function deliver(outlet: Outlet, session$: Observable<never>): void {
  merge(session$, interval(HEARTBEAT_MS))
    .pipe(takeUntil(outlet.closed$))
    .subscribe({
      next: () => outlet.sendHeartbeat(),
      error(error: unknown) {
        outlet.send(errorUpdate(streamErrorOf(toKrmError(error))));
        outlet.end();
      },
    });
}
