interface Timer {
  dueAt: number;
  readonly everyMs: number | undefined;
  readonly run: () => void;
}

// Far more than any scenario needs, so that a loop of timers is a failure and not a hang.
const MAX_TIMERS = 50_000;

/** Virtual time that can be stepped and can count its timers, which a `TestScheduler` cannot. */
export class Clock {
  now = 0;
  readonly #timers = new Set<Timer>();
  #fired = 0;

  get pending(): number {
    return this.#timers.size;
  }

  /** Runs `body` with the global timers and `Date.now` replaced, which is where RxJS gets its time. */
  during<Result>(body: () => Result): Result {
    const real = { setTimeout, setInterval, clearTimeout, clearInterval };
    const realNow = Date.now;
    const clear = (timer) => this.#timers.delete(timer);
    Object.assign(globalThis, {
      setTimeout: (run, delayMs) => this.#add(run, delayMs, false),
      setInterval: (run, delayMs) => this.#add(run, delayMs, true),
      clearTimeout: clear,
      clearInterval: clear,
    });
    Date.now = () => this.now;
    try {
      return body();
    } finally {
      Object.assign(globalThis, real);
      Date.now = realNow;
    }
  }

  /** Fires the timers that fall due, in order, and calls `afterEach` after each. */
  advance(byMs: number, afterEach: () => void): void {
    const end = this.now + byMs;
    for (let timer = this.#next(end); timer; timer = this.#next(end)) {
      if (++this.#fired > MAX_TIMERS) throw new Error('The timers never stop.');
      this.now = timer.dueAt;
      if (timer.everyMs === undefined) this.#timers.delete(timer);
      else timer.dueAt += timer.everyMs;
      timer.run();
      afterEach();
    }
    this.now = end;
  }

  #add(run: () => void, delayMs = 0, repeats: boolean): Timer {
    const waitMs = Math.max(0, delayMs);
    const timer = { dueAt: this.now + waitMs, everyMs: repeats ? waitMs : undefined, run };
    this.#timers.add(timer);
    return timer;
  }

  #next(end: number): Timer | undefined {
    let first: Timer | undefined;
    for (const timer of this.#timers) {
      if (timer.dueAt <= end && (!first || timer.dueAt < first.dueAt)) first = timer;
    }
    return first;
  }
}
