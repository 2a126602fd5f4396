/** A stretch of the order. Its items come after those of every earlier run, but need not be sorted themselves. */
interface Run<Item> {
  /** No item of this run comes before it. The first run has no use for one. */
  readonly floor: Item | undefined;
  items: Item[];
  sorted: boolean;
}

/** What a ranking notes on an item, to remove it without a search. */
export interface Ranked {
  index: number;
}

// A run up to this length is sorted when it is read, and a longer one is split first.
const SHORT_RUN = 64;
const SAMPLES = 9;

/**
 * A list in a total order that sorts only the stretches that are read: a quicksort that stops wherever nobody
 * looks. The first 50 of 100,000 take a few comparisons for each item, and a change takes about ten.
 * An item's place in the order must not change while it is in the list.
 */
export class Ranking<Item extends Ranked> {
  readonly #compare: (a: Item, b: Item) => number;
  readonly #runs: Run<Item>[] = [{ floor: undefined, items: [], sorted: true }];

  constructor(compare: (a: Item, b: Item) => number) {
    this.#compare = compare;
  }

  add(item: Item): void {
    const run = this.#runAt(this.#positionFor(item));
    item.index = run.items.push(item) - 1;
    run.sorted = false;
  }

  delete(item: Item): void {
    const position = this.#positionFor(item);
    const run = this.#runAt(position);
    const last = run.items.pop() as Item;
    if (last !== item) {
      run.items[(last.index = item.index)] = last;
      run.sorted = false;
    }
    if (run.items.length === 0 && this.#runs.length > 1) this.#runs.splice(position, 1);
  }

  /** The items from rank `start` up to, but not including, `end`. */
  slice(start: number, end: number): Item[] {
    const found: Item[] = [];
    let passed = 0;
    for (let position = 0; position < this.#runs.length && Math.max(start, passed) < end; position++) {
      const run = this.#runAt(position);
      const isRead = (): boolean => passed + run.items.length > start;
      while (isRead() && run.items.length > SHORT_RUN) this.#split(position);
      if (isRead()) found.push(...this.#sorted(run).slice(Math.max(start - passed, 0), end - passed));
      passed += run.items.length;
    }
    return found;
  }

  #sorted(run: Run<Item>): Item[] {
    if (!run.sorted) run.items.sort(this.#compare).forEach((item, index) => (item.index = index));
    run.sorted = true;
    return run.items;
  }

  /** Moves about the later half of a run into a new one. */
  #split(position: number): void {
    const run = this.#runAt(position);
    const step = Math.floor(run.items.length / SAMPLES);
    const samples = Array.from({ length: SAMPLES }, (_, n) => run.items[n * step] as Item);
    const floor = samples.sort(this.#compare)[SAMPLES >> 1] as Item;
    const earlier: Item[] = [];
    const later: Item[] = [];
    for (const item of run.items) {
      const side = this.#compare(item, floor) < 0 ? earlier : later;
      item.index = side.push(item) - 1;
    }
    run.items = earlier;
    this.#runs.splice(position + 1, 0, { floor, items: later, sorted: false });
  }

  /** The position of the last run whose floor does not come after the item. */
  #positionFor(item: Item): number {
    let low = 0;
    let high = this.#runs.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.#compare(item, this.#runAt(middle).floor as Item) < 0) high = middle - 1;
      else low = middle;
    }
    return low;
  }

  #runAt(position: number): Run<Item> {
    return this.#runs[position] as Run<Item>;
  }
}
