import { Observable, type Subscription, asyncScheduler } from 'rxjs';
import { KrmError } from '../../api/error.js';
import type { Unsent } from './backlog.js';
import type { Outlet } from './outlet.js';
import type { Update } from './wire.js';

/** One subscriber's updates, and where those wait that it has no room for. */
export interface Feed {
  readonly updates$: Observable<Update>;
  /** What it holds at the start goes before `updates$`. */
  readonly unsent: Unsent;
}

/**
 * Sends updates while the outlet has room, and holds only the latest for each object while it has none.
 * An error overtakes whatever is held, so that a subscriber who is cut off is sent nothing more.
 */
export function sendCoalescing(
  { updates$, unsent }: Feed,
  outlet: Pick<Outlet, 'full' | 'drained$' | 'send'>,
  maxStallMs: number,
  coalesced: (count: number) => void,
): Observable<never> {
  return new Observable((subscriber) => {
    let stall: Subscription | undefined;

    const giveUp = (): void =>
      subscriber.error(new KrmError('SLOW_CONSUMER', `The client read nothing for ${maxStallMs / 1000} s.`));
    const watchForStall = (): void => {
      if (!stall && unsent.size > 0) subscriber.add((stall = asyncScheduler.schedule(giveUp, maxStallMs)));
    };
    const resume = (): void => {
      stall?.unsubscribe();
      stall = undefined;
      for (let update; !outlet.full && (update = unsent.take());) outlet.send(update);
      watchForStall();
    };
    const hold = (update: Update): void => {
      const needless = unsent.add(update);
      if (needless > 0) coalesced(needless);
      watchForStall();
    };

    subscriber.add(outlet.drained$.subscribe(resume));
    resume();
    return updates$.subscribe({
      // `resume` stops only with nothing unsent or a full outlet, so an update cannot overtake a held one.
      next: (update) => (outlet.full ? hold(update) : outlet.send(update)),
      error: (error: unknown) => subscriber.error(error),
      complete: () => subscriber.complete(),
    });
  });
}
