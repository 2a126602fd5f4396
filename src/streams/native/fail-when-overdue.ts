import { type MonoTypeOperatorFunction, Observable, asyncScheduler } from 'rxjs';
import { KrmError } from '../../api/error.js';

/** Fails a response that is still open some time after its head, however much it has sent since. */
export function failWhenOverdue<T>(limitMsAfter: (head: T) => number): MonoTypeOperatorFunction<T> {
  return (response$) =>
    new Observable<T>((subscriber) => {
      let started = false;
      const fail = (): void =>
        subscriber.error(new KrmError('TIMEOUT', 'The watch stalled: the server did not end it on time.'));
      return response$.subscribe({
        next(value) {
          if (!started) subscriber.add(asyncScheduler.schedule(fail, limitMsAfter(value)));
          started = true;
          subscriber.next(value);
        },
        error: (error: unknown) => subscriber.error(error),
        complete: () => subscriber.complete(),
      });
    });
}
