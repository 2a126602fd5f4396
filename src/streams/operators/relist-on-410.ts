import {
  EMPTY,
  type Observable,
  type OperatorFunction,
  asyncScheduler,
  catchError,
  defer,
  of,
  repeat,
  tap,
} from 'rxjs';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { connectionEvent } from '../events.js';
import { toWatchError } from './failures.js';
import { interrupt } from './interrupt.js';
import { HEALTHY_MS, type WatchSignal, announcesLive } from './signals.js';

/**
 * Subscribes to its source again, and so lists again, when that fails with a 410: an `EXPIRED` `KrmError`, or
 * any error whose `status`, `code` or `statusCode` is 410. Other errors and completion pass.
 *
 * After 30 s of being live, a 410 is routine: the history of a quiet collection expires between two watches.
 * The list then starts at once, and only `connecting` is shown. Any other 410 is announced as an
 * `Interruption` first, so that a loop of them slows down.
 *
 * @example
 * ```ts
 * import { type WatchSignal, reconnectWithBackoff, relistOn410 } from 'krm-rx';
 * import type { Observable } from 'rxjs';
 *
 * // Each subscription lists, and then follows the changes until the server has forgotten them.
 * declare const listAndWatch$: Observable<WatchSignal>;
 *
 * // reset, added, synced, live … 410, connecting, reset, added, synced, live …
 * listAndWatch$.pipe(relistOn410(), reconnectWithBackoff()).subscribe(({ type }) => console.log(type));
 * ```
 */
export function relistOn410<T = KrmObject>(): OperatorFunction<WatchSignal<T>, WatchSignal<T>> {
  return (source$) =>
    defer(() => {
      let completed = false;
      let liveSince: number | undefined;

      const observe = (signal: WatchSignal<T>): void => {
        if (signal.type === 'interrupted') liveSince = undefined;
        else if (signal.type === 'synced' || announcesLive(signal)) liveSince ??= asyncScheduler.now();
      };

      const relist = (thrown: unknown): Observable<WatchSignal<T>> => {
        const error = toWatchError(thrown);
        if (error.code !== 'EXPIRED') throw thrown;
        const healthy = liveSince !== undefined && asyncScheduler.now() - liveSince >= HEALTHY_MS;
        liveSince = undefined;
        return healthy ? of(connectionEvent('connecting')) : interrupt(error);
      };

      return source$.pipe(
        tap({ next: observe, complete: () => (completed = true) }),
        catchError(relist),
        repeat({ delay: () => (completed ? EMPTY : of(0)) }),
      );
    });
}
