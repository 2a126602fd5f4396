/** Keeps the latest items, up to a limit, at a constant cost for each. */
export class Ring<T> {
  readonly #limit: number;
  #items: T[] = [];
  #oldest = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Adds an item, and returns the one that made room for it. */
  push(item: T): T | undefined {
    if (this.#items.length < this.#limit) {
      this.#items.push(item);
      return undefined;
    }
    const evicted = this.#items[this.#oldest];
    this.#items[this.#oldest] = item;
    this.#oldest = (this.#oldest + 1) % this.#items.length;
    return evicted;
  }

  /** The items, oldest first. */
  toArray(): T[] {
    return this.#items.slice(this.#oldest).concat(this.#items.slice(0, this.#oldest));
  }

  clear(): void {
    this.#items = [];
    this.#oldest = 0;
  }
}
