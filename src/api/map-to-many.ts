import { Observable, type OperatorFunction, ignoreElements, tap } from 'rxjs';

/**
 * Emits the items that `project` gives for each value. It does what `mergeMap` does with an array, without
 * making a subscription for every value, which for a small object costs as much as parsing it.
 */
export function mapToMany<T, R>(project: (value: T) => readonly R[]): OperatorFunction<T, R> {
  return (source$) =>
    new Observable<R>((subscriber) => {
      const emit = (value: T): void => {
        for (const item of project(value)) subscriber.next(item);
      };
      return source$.pipe(tap(emit), ignoreElements()).subscribe(subscriber);
    });
}
