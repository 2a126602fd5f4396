import { type NgZone, untracked } from '@angular/core';
import { type MonoTypeOperatorFunction, Observable } from 'rxjs';

/**
 * Subscribes, emits and unsubscribes outside Angular's zone. A timer that starts inside it keeps the app
 * unstable, and has every view checked when it fires.
 */
export function outsideZone<T>(zone: NgZone): MonoTypeOperatorFunction<T> {
  return through((work) => zone.runOutsideAngular(work));
}

/** Emits inside Angular's zone, where an app that uses zone.js expects its callbacks to run. */
export function insideZone<T>(zone: NgZone): MonoTypeOperatorFunction<T> {
  return through((work) => zone.run(work));
}

/** Starts work that has timers outside the zone, and gives its results inside. */
export function workOutsideZone<T>(zone: NgZone, start: () => Observable<T>): Observable<T> {
  return untracked(() => zone.runOutsideAngular(start)).pipe(outsideZone(zone), insideZone(zone));
}

function through<T>(run: <Result>(work: () => Result) => Result): MonoTypeOperatorFunction<T> {
  return (source$) =>
    new Observable<T>((subscriber) => {
      const subscription = run(() =>
        source$.subscribe({
          next: (value) => run(() => subscriber.next(value)),
          error: (error: unknown) => run(() => subscriber.error(error)),
          complete: () => run(() => subscriber.complete()),
        }),
      );
      return () => run(() => subscription.unsubscribe());
    });
}
