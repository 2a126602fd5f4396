import { Observable, type OperatorFunction, type Subscription, asyncScheduler } from 'rxjs';
import { KrmError } from '../../api/error.js';
import { Backlog } from './backlog.js';
import type { Outlet } from './outlet.js';
import type { Update } from './wire.js';

/**
 * Sends updates while the outlet has room, and holds only the latest for each object while it has none.
 * An error overtakes whatever is held, so that a subscriber who is cut off is sent nothing more.
 */
export function sendCoalescing(
  outlet: Pick<Outlet, 'full' | 'drained$' | 'send'>,
  maxStallMs: number,
  coalesced: (count: number) => void,
): OperatorFunction<Update, never> {
  return (updates$) =>
    new Observable((subscriber) => {
      const backlog = new Backlog();
      let stall: Subscription | undefined;

      const giveUp = (): void =>
        subscriber.error(
          new KrmError('SLOW_CONSUMER', `The client read nothing for ${maxStallMs / 1000} s.`),
        );
      const watchForStall = (): void => {
        if (!stall && backlog.size > 0) subscriber.add((stall = asyncScheduler.schedule(giveUp, maxStallMs)));
      };
      const resume = (): void => {
        stall?.unsubscribe();
        stall = undefined;
        backlog.drain(
          () => !outlet.full,
          (update) => outlet.send(update),
        );
        watchForStall();
      };
      const hold = (update: Update): void => {
        const needless = backlog.add(update);
        if (needless > 0) coalesced(needless);
        watchForStall();
      };

      subscriber.add(outlet.drained$.subscribe(resume));
      return updates$.subscribe({
        // `resume` stops only at an empty backlog or a full outlet, so an update cannot overtake a held one.
        next: (update) => (outlet.full ? hold(update) : outlet.send(update)),
        error: (error: unknown) => subscriber.error(error),
        complete: () => subscriber.complete(),
      });
    });
}
