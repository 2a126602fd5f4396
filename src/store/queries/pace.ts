import {
  type MonoTypeOperatorFunction,
  connect,
  endWith,
  filter,
  ignoreElements,
  merge,
  takeUntil,
  throttle,
  timer,
} from 'rxjs';

/**
 * Takes signals that something changed, each with the pause that should follow it. The first after a pause
 * passes at once, and those during a pause become one at its end. A signal of 0 never waits, and the end of the
 * signals is one too.
 */
export function pace(): MonoTypeOperatorFunction<number> {
  return connect((pausesMs$) => {
    const end$ = pausesMs$.pipe(ignoreElements(), endWith(0));
    const throttled$ = pausesMs$.pipe(
      filter((pauseMs) => pauseMs > 0),
      throttle((pauseMs) => timer(pauseMs), { leading: true, trailing: true }),
      takeUntil(end$),
    );
    return merge(pausesMs$.pipe(filter((pauseMs) => pauseMs === 0)), throttled$, end$);
  });
}
