import {
  EMPTY,
  type OperatorFunction,
  asyncScheduler,
  defer,
  distinctUntilChanged,
  endWith,
  finalize,
  switchMap,
  take,
  timer,
} from 'rxjs';

/** Emits once, when the source has been `true` for `totalMs` in all. It ends with the source. */
export function runningTimer(totalMs: number): OperatorFunction<boolean, unknown> {
  return (running$) =>
    defer(() => {
      let leftMs = totalMs;
      return running$.pipe(
        endWith(false),
        distinctUntilChanged(),
        switchMap((running) => {
          if (!running) return EMPTY;
          const startedAt = asyncScheduler.now();
          return timer(leftMs).pipe(finalize(() => (leftMs -= asyncScheduler.now() - startedAt)));
        }),
        take(1),
      );
    });
}
