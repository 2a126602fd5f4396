import type { Update } from './wire.js';

/**
 * What a slow subscriber has yet to be sent. It holds the latest state of each object, and a deletion only for
 * an object that the subscriber has been sent, so its size follows the scope and never the number of events.
 */
export class Backlog {
  readonly #waiting = new Map<string, Update>();

  get size(): number {
    return this.#waiting.size;
  }

  /** Adds an update, and returns how many this made needless. */
  add(update: Update): number {
    const waiting = this.#waiting;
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

  /** Hands over updates, oldest first, for as long as `hasRoom` holds. */
  drain(hasRoom: () => boolean, send: (update: Update) => void): void {
    for (const [key, update] of this.#waiting) {
      if (!hasRoom()) return;
      this.#waiting.delete(key);
      send(update);
    }
  }
}
