import { type Observable, Subscription, interval } from 'rxjs';
import { toKrmError } from '../../api/error.js';
import { HEARTBEAT_MS } from '../../api/gateway-protocol.js';
import type { Outlet } from './outlet.js';
import { errorUpdate, streamErrorOf } from './wire.js';

/** Runs one subscriber's session, with heartbeats, until its connection ends. An error is the last event. */
export function deliver(outlet: Outlet, session$: Observable<never>): void {
  const running = new Subscription();
  running.add(outlet.closed$.subscribe(() => running.unsubscribe()));
  if (running.closed) return;
  running.add(interval(HEARTBEAT_MS).subscribe(() => outlet.sendHeartbeat()));
  const error = (thrown: unknown): void => {
    running.unsubscribe();
    outlet.send(errorUpdate(streamErrorOf(toKrmError(thrown))));
    outlet.end();
  };
  running.add(session$.subscribe({ error }));
}
