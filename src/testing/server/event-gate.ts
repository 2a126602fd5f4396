import { Observable, type OperatorFunction, Subject, type Subscription, asyncScheduler } from 'rxjs';

/** Holds back the events of all watches. It owns no timer: each waiting watch has its own. */
export class EventGate {
  readonly #released$ = new Subject<void>();
  readonly #holds = new Set<{ readonly until: number }>();

  /** Emits when a hold is ended before its time. */
  readonly released$: Observable<void> = this.#released$.asObservable();

  /** How much longer events must wait. */
  waitMs(): number {
    let waitMs = 0;
    for (const hold of this.#holds) {
      const leftMs = hold.until - asyncScheduler.now();
      if (leftMs <= 0) this.#holds.delete(hold);
      waitMs = Math.max(waitMs, leftMs);
    }
    return waitMs;
  }

  /** Holds events for a time, or until the returned function is called. */
  hold(forMs: number): () => void {
    const hold = { until: asyncScheduler.now() + forMs };
    this.#holds.add(hold);
    return () => {
      if (this.#holds.delete(hold)) this.#released$.next();
    };
  }

  releaseAll(): void {
    this.#holds.clear();
    this.#released$.next();
  }
}

/**
 * Emits `undefined` once it is listening, then the backlog and the source's events, whenever the gate is
 * open. Their order holds even when a subscriber causes more of them.
 */
export function throughGate<T>(gate: EventGate, backlog: T[]): OperatorFunction<T, T | undefined> {
  return (events$) =>
    new Observable((subscriber) => {
      const queue = backlog;
      let sent = 0;
      let sending = true;
      let wakeUp: Subscription | undefined;

      const send = (): void => {
        if (sending) return;
        sending = true;
        while (sent < queue.length && !subscriber.closed && !gate.waitMs()) subscriber.next(queue[sent++]);
        sending = false;
        if (sent === queue.length) queue.length = sent = 0;
        wakeUp?.unsubscribe();
        if (!queue.length || gate.waitMs() === Infinity) return;
        subscriber.add((wakeUp = asyncScheduler.schedule(send, gate.waitMs())));
      };

      subscriber.add(gate.released$.subscribe(send));
      subscriber.add(
        events$.subscribe((event) => {
          queue.push(event);
          send();
        }),
      );
      subscriber.next(undefined);
      sending = false;
      send();
    });
}
