import type { Update } from './wire.js';

/** What a subscriber has yet to be sent. Of each object, that is only the latest state. */
export interface Unsent {
  readonly size: number;
  /** Adds an update, and returns how many this made needless. */
  add(update: Update): number;
  /** Removes and returns the update to send next. */
  take(): Update | undefined;
}

/**
 * The unsent updates of a subscriber with a watch of its own. It holds a deletion only for an object that the
 * subscriber has been sent, so its size follows the scope and never the number of events.
 */
export class Backlog implements Unsent {
  readonly #waiting = new Map<string, Update>();
  // Kept between calls: a new iterator would first step over every entry that has been taken.
  #oldest: Iterator<[string, Update], undefined> | undefined;

  get size(): number {
    return this.#waiting.size;
  }

  add(update: Update): number {
    const waiting = this.#waiting;
    // An idle iterator would hold on to every table that the map has outgrown.
    this.#oldest = undefined;
    const sizeIfAllKept = waiting.size + 1;
    if (!('uid' in update)) {
      if (update.type === 'reset') waiting.clear();
      waiting.set(update.type, update);
      return sizeIfAllKept - waiting.size;
    }
    const key = `object ${update.uid}`;
    const unseen = waiting.get(key)?.type === 'added';
    if (update.type === 'deleted') {
      waiting.delete(key);
      // Under a key of its own, so that an object which returns to the scope is still seen to have left.
      if (!unseen) waiting.set(`deleted ${update.uid}`, update);
    } else {
      // It keeps its place, so a member of a snapshot stays ahead of `synced`.
      waiting.set(key, unseen ? { ...update, type: 'added' } : update);
    }
    return sizeIfAllKept - waiting.size;
  }

  take(): Update | undefined {
    const entry = (this.#oldest ??= this.#waiting.entries()).next().value;
    if (entry) this.#waiting.delete(entry[0]);
    return entry?.[1];
  }
}
