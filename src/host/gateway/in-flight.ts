import { type Observable, defer, finalize, share } from 'rxjs';

/** Gives the answer for a key. `request$` is used only if no request with that key is under way. */
export type InFlight<T> = (key: string, request$: Observable<T>) => Observable<T>;

/** Makes equal requests that overlap into one, which ends when nobody waits for it. No answer is kept. */
export function inFlight<T>(): InFlight<T> {
  const running = new Map<string, Observable<T>>();
  return (key, request$) =>
    defer(() => {
      const answer$ =
        running.get(key) ??
        request$.pipe(
          finalize(() => running.delete(key)),
          share(),
        );
      running.set(key, answer$);
      return answer$;
    });
}
