import { type MonoTypeOperatorFunction, Observable, type Subscription, asyncScheduler } from 'rxjs';
import { KrmError } from '../../api/error.js';
import type { StreamEvent } from '../../streams/events.js';

/**
 * Turns a watch that has failed for good, or has been away for `graceMs`, into an error. Subscribers count as
 * live meanwhile, which spares them a snapshot for each blip but must not last.
 */
export function failWhenUpstreamLost(graceMs: number): MonoTypeOperatorFunction<StreamEvent> {
  return (events$) =>
    new Observable((subscriber) => {
      let started = false;
      let grace: Subscription | undefined;
      let latest = new KrmError('TIMEOUT', 'The cluster did not renew the watch.');

      const giveUp = (): void => subscriber.error(latest);
      const next = (event: StreamEvent): void => {
        subscriber.next(event);
        if (event.type !== 'connection') return;
        const { state } = event;
        if (state.status === 'syncing' || state.status === 'live') {
          started ||= state.status === 'live';
          grace?.unsubscribe();
          grace = undefined;
          return;
        }
        if ('error' in state) latest = state.error;
        if (state.status === 'terminal' || (state.status === 'retrying' && !started)) giveUp();
        else if (started && !grace) subscriber.add((grace = asyncScheduler.schedule(giveUp, graceMs)));
      };
      return events$.subscribe({ next, error: (error: unknown) => subscriber.error(error) });
    });
}
