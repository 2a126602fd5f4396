import { isDeepStrictEqual } from 'node:util';
import { placesThatDiffer } from './conflicts.js';
import { type Fields, fieldsOf, idOf, isOrder, isWithin, itemsOf, stored, valueAt } from './fields.js';
import type { Deed, Ledger, Oracle } from './ledger.js';
import type { Write } from './write.js';

/** What a person last put in a field. */
interface Entry {
  readonly value: string | undefined;
  /** The writes that had been sent before, and whose result the person had not been shown. */
  readonly during: readonly Write[];
  /** How many writes had been sent before. */
  readonly after: number;
  /** The latest version shown in which the server had this value. */
  reachedAt?: number;
}

/** Invariant 3: typing stays in the draft until the server has had it, or the person gives it up. */
export class Typing implements Oracle {
  readonly #entries = new Map<string, Entry>();

  constructor(private readonly ledger: Ledger) {}

  shown(previous): void {
    const { server, draft, verdict, version } = this.ledger;
    for (const [id, entry] of this.#entries) {
      // Where the store has gone back, an old event counts as a new write.
      if (this.#serverHas(id, entry.value) || (isOrder(id) && isLeftToServer(id, previous, server)))
        entry.reachedAt = version;
      if (draft.get(id) === entry.value) {
        if (this.#followsAsWhole(id, previous)) this.#entries.delete(id);
        continue;
      }
      // An order goes with either of its items, which are judged by their own fields.
      const isMoot = isOrder(id) ? !draft.has(id) : isOverridden(id, fieldsOf(previous.draft));
      if (!isMoot && !this.#gotThrough(id, entry) && !wasStoredWhole(id, entry, previous)) {
        verdict.fail('typingStays', `${entry.value} was typed at ${id}, and is now ${draft.get(id)}`);
      }
      this.#entries.delete(id);
    }
  }

  acted(deed: Deed): void {
    if (deed.type === 'discard') return this.#entries.clear();
    if (deed.type === 'revert') {
      for (const leaf of this.#entries.keys()) if (isWithin(leaf, deed.id)) this.#entries.delete(leaf);
      this.#restoreItemsAbove(deed.id);
    }
    if (deed.type !== 'type') return;
    if (!deed.removes) this.#restoreItemsAbove(deed.id);
    const { writes, verdict, version } = this.ledger;
    const during = this.ledger.unsettled();
    for (const [leaf, value] of deed.leaves) {
      this.#entries.delete(leaf);
      // Taking text out of stringData asks nothing of the server, and an order without its item is none.
      if (value === undefined && (leaf !== stored(leaf) || isOrder(leaf))) continue;
      const reachedAt = this.#serverHas(leaf, value) ? version : undefined;
      this.#entries.set(leaf, { value, during, after: writes.length, reachedAt });
      const overtyped = during.find((write) => write.changes(leaf) && write.mine.get(leaf) !== value);
      if (overtyped)
        verdict.reach(`typing ${overtyped.base.get(leaf) === value ? 'back ' : ''}during a save`);
    }
  }

  /** The draft is gone, and not by the person's wish, so none of their typing may be left in it. */
  checkNothingLeft(how: string): void {
    for (const [id, entry] of this.#entries) {
      if (isOrder(id) ? !this.ledger.server.has(id) : isOverridden(id, this.ledger.draft)) continue;
      if (!this.#gotThrough(id, entry))
        this.ledger.verdict.fail('typingStays', `${entry.value} was typed at ${id}, and ${how}`);
    }
  }

  /** True when a write that could land on the server as it is shown would undo some typing. */
  get isAtRisk(): boolean {
    const { state, version } = this.ledger;
    for (const [id, { value, during }] of this.#entries) {
      const undoes = (write: Write) =>
        write.mayLandAfter(version) &&
        write.replaces(id) &&
        write.mine.get(id) !== value &&
        placesThatDiffer(write.state.server, state.server).length === 0;
      if (during.some(undoes)) return true;
    }
    return false;
  }

  #serverHas(id: string, value: string | undefined): boolean {
    const { server, state } = this.ledger;
    const withheld = state.redacted.some(({ path }) => isWithin(stored(id), idOf(path)));
    return server.get(stored(id)) === value && !withheld;
  }

  /** True when the server had all of a file or list as it was typed, and the draft has followed it to another value. */
  #followsAsWhole(id: string, previous): boolean {
    const [whole, { state }] = [this.ledger.wholeOf(id), this.ledger];
    if (whole === id || previous.server === state.server) return false;
    const differs = (a, b) => placesThatDiffer(a, b).some((it) => isWithin(it, whole));
    return (
      differs(previous.server, state.server) &&
      [previous, state].every(({ server, draft }) => !differs(server, draft))
    );
  }

  /** True when the server has had the typing, and no earlier write of the person's own has undone that. */
  #gotThrough(id: string, { value, during, after, reachedAt }: Entry): boolean {
    const { writes, version } = this.ledger;
    const carriers = [...during, ...writes.slice(after)].filter((write) => this.#carried(write, id, value));
    if (carriers.length === 0 && reachedAt === undefined) return false;
    const hadAt = Math.max(reachedAt ?? 0, ...carriers.map(({ landed }) => landed?.version ?? version));
    return !during.some(
      (write) =>
        write.replaces(id) &&
        !write.writtenOff &&
        write.landings.some((landing) => landing.version > hadAt && landing.version <= version),
    );
  }

  #carried(write: Write, id: string, value: string | undefined): boolean {
    if (!write.accepted || !write.changes(id) || write.mine.get(id) !== value) return false;
    const { server, state } = this.ledger;
    const after = write.landed?.after;
    // A field that admission ignores stays in the draft for as long as the server keeps the old value.
    const ignored =
      id.endsWith('/locked') &&
      write.state.changes.some(({ path }) => idOf(path) === id) &&
      (after ? fieldsOf(after) : write.base).get(id) === write.base.get(id);
    return !ignored || Boolean(state.removed) || server.get(id) !== write.base.get(id);
  }

  /** A field cannot exist without its item, so asking for one takes back the removal of the other. */
  #restoreItemsAbove(id: string): void {
    for (const [leaf, { value }] of this.#entries) {
      const removal = value === undefined && leaf.endsWith(']/name');
      if (removal && isWithin(id, leaf.slice(0, -'/name'.length))) this.#entries.delete(leaf);
    }
  }
}

/** Text in a Secret's `stringData` wins over whatever the draft says of that key in `data`. */
function isOverridden(id: string, draft: Fields): boolean {
  return id.startsWith('data/') && draft.has(`stringData${id.slice('data'.length)}`);
}

/**
 * A list that holds the server's items in the server's order, and then its own, has not been reordered. So
 * the server decides where a new item goes, once it has that item or the one beside it.
 */
function isLeftToServer(orderId: string, state, serverNow: Fields): boolean {
  const [server, draft] = [fieldsOf(state.server), fieldsOf(state.draft)];
  if (server.has(orderId) || !itemsOf(orderId).some((item) => serverNow.has(item))) return false;
  const listOf = (id: string) => id.slice(0, id.lastIndexOf('/'));
  return [...draft].every(([id, order]) => {
    if (!isOrder(id) || listOf(id) !== listOf(orderId)) return true;
    const [hasFirst, hasSecond] = itemsOf(id).map((item) => server.has(item));
    return hasFirst === hasSecond ? !hasFirst || order === server.get(id) : order === String(hasFirst);
  });
}

/** A list without keys that was typed back to just what a write has stored is that write's, in all its fields. */
function wasStoredWhole(id: string, { during }: Entry, { changes }): boolean {
  const whole = changes.find(({ path, value }) => Array.isArray(value) && isWithin(id, idOf(path)));
  const stores = ({ accepted, result }: Write) =>
    accepted && isDeepStrictEqual(valueAt(result, whole.path), whole.value);
  return whole !== undefined && during.some(stores);
}
