import type { Change } from './project-events.js';
import type { Update } from './wire.js';

/** One stay of an object in a scope. An object that leaves and returns gets a new slot. */
export interface Slot {
  readonly uid: string;
  readonly addedAt: number;
  changedAt: number;
  deleted: boolean;
  /** The latest state, or the deletion. */
  body: Uint8Array;
}

/** A subscriber that may have yet to hear of a deletion. */
export interface Reader {
  isOwed(slot: Slot): boolean;
}

/** The present of a shared watch, held once for all its subscribers. Its times count updates, from 1. */
export class SharedState {
  /** The time of the latest update. */
  now = 0;
  /** In the order of `addedAt`. */
  slots: Slot[] = [];
  /** What began the present snapshot. */
  reset: Update | undefined;
  synced = false;
  /** The slot that the latest update changed, and when it had changed before. An addition has none. */
  replaced: { readonly slot: Slot; readonly changedAt: number } | undefined;
  /** The subscribers that are behind. */
  readonly readers = new Set<Reader>();
  readonly #members = new Map<string, Slot>();
  #deletionsSinceSweep = 0;

  /** How many objects the scope has. */
  get size(): number {
    return this.#members.size;
  }

  /** Takes a change in, and says whether subscribers are to hear of it. */
  record(change: Change): change is Update {
    // A sweep after this change could drop its deletion before a subscriber with a full outlet has claimed it.
    if (this.#deletionsSinceSweep > this.slots.length / 2) this.#sweep();
    this.replaced = undefined;
    if ('uid' in change) return this.#recordObject(change);
    this.now++;
    this.synced = change.type === 'synced';
    if (change.type === 'reset') {
      this.reset = change;
      this.slots = [];
      this.#members.clear();
    }
    return true;
  }

  #recordObject({ type, uid, body }: Extract<Change, { uid: string }>): boolean {
    const slot = this.#members.get(uid);
    if (!slot) {
      if (type === 'deleted') return false;
      const added = { uid, body, addedAt: ++this.now, changedAt: this.now, deleted: false };
      this.#members.set(uid, added);
      this.slots.push(added);
      return true;
    }
    slot.body = body;
    if (type === 'suppressed') return false;
    this.replaced = { slot, changedAt: slot.changedAt };
    slot.changedAt = ++this.now;
    if (type === 'deleted') {
      slot.deleted = true;
      this.#members.delete(uid);
      this.#deletionsSinceSweep++;
    }
    return true;
  }

  /** Forgets the deletions that nobody is owed, so that memory follows the scope and not the number of events. */
  #sweep(): void {
    const readers = [...this.readers];
    this.slots = this.slots.filter((slot) => !slot.deleted || readers.some((reader) => reader.isOwed(slot)));
    this.#deletionsSinceSweep = 0;
  }
}
