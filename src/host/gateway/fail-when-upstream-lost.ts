import { type MonoTypeOperatorFunction, Observable, type Subscription, asyncScheduler } from 'rxjs';
import { KrmError } from '../../api/error.js';
import type { ConnectionState, StreamEvent } from '../../streams/events.js';

// Some servers accept every watch and end it at once. One that is open for less than this proves nothing.
const PROVEN_MS = 1000;

/**
 * Turns a watch that has failed for good, or has been away for `graceMs`, into an error. Subscribers count as
 * live meanwhile, which spares them a snapshot for each blip but must not last. An absence ends only with a
 * watch that delivers an event or stays open for a second.
 */
export function failWhenUpstreamLost(graceMs: number): MonoTypeOperatorFunction<StreamEvent> {
  return (events$) =>
    new Observable((subscriber) => {
      let started = false;
      let awaySince: number | undefined;
      let liveSince: number | undefined;
      let grace: Subscription | undefined;
      let latest = new KrmError('TIMEOUT', 'The cluster did not renew the watch.');

      const giveUp = (): void => subscriber.error(latest);
      const follow = (state: ConnectionState): void => {
        const now = asyncScheduler.now();
        if (liveSince !== undefined && now - liveSince >= PROVEN_MS) awaySince = undefined;
        liveSince = state.status === 'live' ? now : undefined;
        started ||= state.status === 'live';
        grace?.unsubscribe();
        if (state.status === 'syncing' || state.status === 'live') return;

        if ('error' in state) latest = state.error;
        if (state.status === 'terminal' || (state.status === 'retrying' && !started)) {
          giveUp();
        } else if (started) {
          awaySince ??= now;
          grace = asyncScheduler.schedule(giveUp, Math.max(0, awaySince + graceMs - now));
          subscriber.add(grace);
        }
      };
      const next = (event: StreamEvent): void => {
        subscriber.next(event);
        if (event.type === 'connection') follow(event.state);
        else if (liveSince !== undefined) awaySince = undefined;
      };
      return events$.subscribe({ next, error: (error: unknown) => subscriber.error(error) });
    });
}
