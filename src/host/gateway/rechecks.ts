import { type Observable, type Observer, type Subscription, finalize } from 'rxjs';

// Two access reviews each, which fills the host's turns at the cluster. More would only wait there, in more memory.
const MAX_AT_ONCE = 50;

// A check that hangs keeps the others waiting no longer than this.
const TURN_MS = 1000;

/**
 * Repeats the access checks of one gateway's streams, in turns. A check under way takes several times the memory of
 * its stream, so a host that had fallen behind would otherwise fill its heap with them, and time them all out.
 */
export class Rechecks {
  readonly #everyMs: number;
  /** In the order in which they fell due. */
  readonly #due = new Set<() => void>();
  #turnsTaken = 0;

  constructor(everyMs: number) {
    this.#everyMs = everyMs;
  }

  /** Runs `check$` whenever it is due and its last run has ended, until the returned function is called. */
  repeat<T>(check$: Observable<T>, observer: Partial<Observer<T>>): () => void {
    let latest: Subscription | undefined;
    const run = (): void => {
      latest = check$.pipe(finalize(this.#takeTurn())).subscribe(observer);
    };
    const timer = setInterval(() => {
      if (latest && !latest.closed) return;
      this.#due.add(run);
      this.#runDue();
    }, this.#everyMs);
    return () => {
      clearInterval(timer);
      this.#due.delete(run);
      latest?.unsubscribe();
    };
  }

  #runDue(): void {
    for (const run of this.#due) {
      if (this.#turnsTaken >= MAX_AT_ONCE) return;
      this.#due.delete(run);
      run();
    }
  }

  /** Returns the function that ends the turn before its time. */
  #takeTurn(): () => void {
    let held = true;
    const end = (): void => {
      if (!held) return;
      held = false;
      clearTimeout(timer);
      this.#turnsTaken--;
      this.#runDue();
    };
    const timer = setTimeout(end, TURN_MS);
    this.#turnsTaken++;
    return end;
  }
}
