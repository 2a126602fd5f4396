import {
  EMPTY,
  type OperatorFunction,
  asyncScheduler,
  defer,
  distinctUntilChanged,
  finalize,
  map,
  switchMap,
  timer,
} from 'rxjs';
import type { Machine, Progress } from './machine.js';

/**
 * Emits when a read has been owed for `echoWaitMs`, which is the moment to confirm. Only live time counts,
 * because no echo can arrive without a watch.
 */
export function echoTimeoutToConfirm(echoWaitMs: number): OperatorFunction<Machine, unknown> {
  return (machines$) =>
    defer(() => {
      let timed: Progress | undefined;
      let leftMs = echoWaitMs;
      return machines$.pipe(
        map((machine) => ({ wait: waitOf(machine), running: machine.live && !machine.removed })),
        distinctUntilChanged((a, b) => a.wait === b.wait && a.running === b.running),
        switchMap(({ wait, running }) => {
          if (wait !== timed) leftMs = echoWaitMs;
          timed = wait;
          if (!wait || !running) return EMPTY;
          const startedAt = asyncScheduler.now();
          return timer(leftMs).pipe(finalize(() => (leftMs -= asyncScheduler.now() - startedAt)));
        }),
      );
    });
}

/** The progress that is being timed, if any. Each new one starts the wait anew. */
function waitOf({ progress, settings }: Machine): Progress | undefined {
  const waiting =
    progress.phase === 'awaiting-echo' || (progress.phase === 'unconfirmed' && settings.autoConfirm);
  return waiting ? progress : undefined;
}
