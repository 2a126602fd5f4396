import type { Unsent } from './backlog.js';
import { firstIndex } from './first-index.js';
import type { Reader, SharedState, Slot } from './shared-state.js';
import { SYNCED, type Update } from './wire.js';

/**
 * A run of slots that a subscriber passed at one time, `at`. It begins after the previous stretch, and ends with
 * the slot whose `addedAt` is `upTo`.
 */
interface Stretch {
  upTo: number;
  readonly at: number;
}

/**
 * What a subscriber of a shared watch has yet to be sent, as a place in the shared state and not a copy of it.
 *
 * A subscriber that is behind goes through the slots in laps, and is sent each that has changed since it last
 * came by. So a busy object cannot crowd out the others. A lap leaves out the slots that were added after it
 * began, which keeps the deletion of an object ahead of its return.
 */
export class Position implements Unsent, Reader {
  readonly #state: SharedState;
  #size = 0;
  #reset: Update | undefined;
  /** When the snapshot became whole, for as long as that is unsent. */
  #syncedAt = Infinity;
  #lastLap: Stretch[] = [];
  #thisLap: Stretch[] = [];
  /** Absent between laps. */
  #lapBeganAt: number | undefined;

  /** The position of a subscriber that joins, and is owed the snapshot as far as it has come. */
  constructor(state: SharedState) {
    this.#state = state;
    this.#reset = state.reset;
    if (state.synced) this.#syncedAt = state.now;
    this.#resize(Number(state.reset !== undefined) + state.size + Number(state.synced));
  }

  get size(): number {
    return this.#size;
  }

  /** It must be the update that the state has just recorded. */
  add(update: Update): number {
    const { now } = this.#state;
    if (this.#size === 0) this.#startFrom([{ upTo: now - 1, at: now - 1 }]);
    if (update.type === 'synced') this.#syncedAt = now;
    if (update.type === 'reset') {
      this.#reset = update;
      this.#syncedAt = Infinity;
      this.#startFrom([]);
    }
    const needless = update.type === 'reset' ? this.#size : this.#replacedUnsent();
    this.#resize(this.#size + 1 - needless);
    return needless;
  }

  take(): Update | undefined {
    if (this.#size === 0) return undefined;
    const reset = this.#reset;
    this.#reset = undefined;
    // Where the rest of this lap has nothing, the next one has.
    const update = reset ?? this.#takeFromLap() ?? this.#takeFromLap();
    this.#resize(this.#size - 1);
    return update;
  }

  isOwed(slot: Slot): boolean {
    const sentAt = this.#sentAt(slot);
    return sentAt === undefined ? !slot.deleted : sentAt < slot.changedAt;
  }

  /** The next update of the lap. At the lap's end that is `synced`, or nothing. */
  #takeFromLap(): Update | undefined {
    const { slots, now } = this.#state;
    const beganAt = (this.#lapBeganAt ??= now);
    const reached = this.#thisLap.at(-1)?.upTo ?? 0;
    for (let index = firstIndex(slots, ({ addedAt }) => addedAt > reached); ; index++) {
      const slot = slots[index];
      if (!slot || slot.addedAt > beganAt) break;
      if (!this.isOwed(slot)) continue;
      const type = slot.deleted ? 'deleted' : this.#sentAt(slot) === undefined ? 'added' : 'modified';
      this.#advance(slot.addedAt);
      return { type, uid: slot.uid, body: slot.body };
    }
    this.#advance(beganAt);
    this.#startFrom(this.#thisLap);
    if (this.#syncedAt > beganAt) return undefined;
    this.#syncedAt = Infinity;
    return SYNCED;
  }

  /** How many unsent updates the latest one has made needless. A deletion of what was never sent is one itself. */
  #replacedUnsent(): number {
    const { replaced } = this.#state;
    if (!replaced) return 0;
    const sentAt = this.#sentAt(replaced.slot);
    if (sentAt === undefined) return replaced.slot.deleted ? 2 : 1;
    return sentAt < replaced.changedAt ? 1 : 0;
  }

  /** When the subscriber last came by a slot, if it ever did. */
  #sentAt({ addedAt }: Slot): number | undefined {
    const lap = addedAt <= (this.#thisLap.at(-1)?.upTo ?? 0) ? this.#thisLap : this.#lastLap;
    return lap[firstIndex(lap, ({ upTo }) => upTo >= addedAt)]?.at;
  }

  #advance(upTo: number): void {
    const { now } = this.#state;
    const last = this.#thisLap.at(-1);
    if (last?.at === now) last.upTo = upTo;
    else this.#thisLap.push({ upTo, at: now });
  }

  #startFrom(lastLap: Stretch[]): void {
    this.#lastLap = lastLap;
    this.#thisLap = [];
    this.#lapBeganAt = undefined;
  }

  #resize(size: number): void {
    this.#size = size;
    if (size > 0) this.#state.readers.add(this);
    else this.#state.readers.delete(this);
  }
}
