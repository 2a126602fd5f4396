import { Observable, type Subscriber } from 'rxjs';

/**
 * Delivers emissions one after another. State changes at once, but a subscriber that causes a change does not
 * get ahead of the other subscribers, so all of them see the same order.
 */
export class EmissionQueue {
  #pending: (() => void)[] = [];
  #holding = false;

  /** Runs `work` now, and delivers what it emits once it and any surrounding work are done. */
  batch<Result>(work: () => Result): Result {
    if (this.#holding) return work();
    this.#holding = true;
    try {
      return work();
    } finally {
      try {
        for (const deliver of this.#pending) deliver();
      } finally {
        this.#pending = [];
        this.#holding = false;
      }
    }
  }

  /** Delivers an emission after all that came before it. */
  push(deliver: () => void): void {
    this.batch(() => this.#pending.push(deliver));
  }
}

/** An Observable whose emissions go through a queue. With `current`, a new subscriber gets that first. */
export class Channel<T> {
  readonly values$: Observable<T>;
  readonly #queue: EmissionQueue;
  readonly #subscribers = new Set<Subscriber<T>>();
  #completed = false;

  constructor(queue: EmissionQueue, current?: () => T) {
    this.#queue = queue;
    this.values$ = new Observable<T>((subscriber) => {
      const completed = this.#completed;
      if (!completed) this.#subscribers.add(subscriber);
      if (current) queue.batch(() => subscriber.next(current()));
      if (completed) subscriber.complete();
      return () => this.#subscribers.delete(subscriber);
    });
  }

  /** True while somebody is subscribed. */
  get observed(): boolean {
    return this.#subscribers.size > 0;
  }

  /** Emits to those who are subscribed now. Whoever subscribes later has already been given a newer value. */
  emit(value: T): void {
    this.#toEach((subscriber) => subscriber.next(value));
  }

  complete(): void {
    this.#completed = true;
    this.#toEach((subscriber) => subscriber.complete());
  }

  #toEach(deliver: (subscriber: Subscriber<T>) => void): void {
    if (!this.observed) return;
    const subscribers = [...this.#subscribers];
    this.#queue.push(() => subscribers.forEach(deliver));
  }
}
