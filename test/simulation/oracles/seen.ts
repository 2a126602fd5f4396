import { asStored, differences, fieldsOf, idOf, isOrder, isWithin, ordinal, stored } from './fields.js';
import type { Deed, Leaves, Ledger, Oracle } from './ledger.js';
import type { Write } from './write.js';

/** Invariant 4: which of the server's values a person has been shown, and so may replace. */
export class Seen implements Oracle {
  /** Each as `id=value`. */
  readonly #seen = new Set<string>();
  /** What was seen before the draft was last clean. */
  readonly #seenEarlier = new Set<string>();
  /** The fields that differ from the server, or did since the draft was last clean. */
  readonly #touched = new Set<string>();
  /** The maps and lists that were typed in empty where the server had none, which showed all of their fields absent. */
  readonly #addedEmpty = new Set<string>();

  constructor(private readonly ledger: Ledger) {}

  /** A field that follows the server shows its value. One that differs shows only what it showed before. */
  shown(previous): void {
    const { server, draft, state } = this.ledger;
    if (state.draft === state.server && this.#touched.size > 0 && this.ledger.unsettled().length === 0) {
      for (const id of this.#touched) this.#see(id, server.get(id));
      for (const seen of this.#seen) this.#seenEarlier.add(seen);
      this.#seen.clear();
      this.#touched.clear();
    }
    const before = fieldsOf(previous.server);
    const differing = differences(server, asStored(draft));
    for (const id of differing) {
      if (!this.#touched.has(id)) this.#see(id, before.get(id));
      this.#touched.add(id);
      // Adding an item is no reordering: in a list that the person has reordered, it must give way.
      if (isOrder(id) && !before.has(id)) this.#see(id, server.get(id));
    }
    // The draft showed an order that it has sent, even if one of the two items has been removed since.
    const last = previous.phase === 'idle' ? [] : this.ledger.writes.slice(-1);
    for (const { changed, mine } of [...this.ledger.unsettled(ordinal(previous.server)), ...last]) {
      for (const id of changed)
        if (isOrder(id) && mine.get(id) === server.get(id)) this.#see(id, mine.get(id));
    }
    for (const id of this.#touched) if (!differing.includes(id)) this.#see(id, server.get(id));
  }

  acted(deed: Deed): void {
    const { server, draft, state } = this.ledger;
    if (deed.type === 'type') {
      const isBare = [...server.keys(), ...deed.leaves.keys()].every((id) => !isWithin(id, deed.id));
      if (isBare && !deed.removes) this.#addedEmpty.add(deed.id);
      // The server's value has been seen if the field showed it, or if the person now types it.
      for (const [leaf, text] of deed.leaves) {
        if ([draft.get(leaf), text].includes(server.get(leaf))) this.#see(leaf, server.get(leaf));
      }
      // An edit of a file or a list without keys is made against all that it shows.
      const whole = this.ledger.wholeOf(deed.id);
      for (const [id, value] of server) {
        if (id !== whole && this.ledger.wholeOf(id) === whole && draft.get(id) === value)
          this.#see(id, value);
      }
    } else if (deed.type !== 'discard') {
      const resolved = deed.type === 'keepLocal' ? state.conflicts.map(({ path }) => idOf(path)) : [];
      for (const id of [deed.id, ...resolved.filter((at) => isWithin(deed.id, at))]) this.#acknowledge(id);
    }
  }

  /** An edit that comes back stands on the value that it was first made against. */
  undone(changed: Leaves): void {
    for (const whole of this.#addedEmpty) {
      const fields = [...changed.keys()].filter((id) => isWithin(id, whole));
      for (const id of fields) this.#see(id, undefined);
      if (fields.length > 0) this.#addedEmpty.delete(whole);
    }
    const wholes = new Set([...changed.keys()].map((id) => this.ledger.wholeOf(stored(id))));
    for (const seen of this.#seenEarlier) {
      if (wholes.has(this.ledger.wholeOf(seen.slice(0, seen.indexOf('='))))) this.#seen.add(seen);
    }
  }

  sent(write: Write): void {
    const [seen, touched, earlier] = [new Set(this.#seen), new Set(this.#touched), [...this.ledger.writes]];
    const isOwnWork = (id: string, value: string | undefined) =>
      earlier.some(({ landings, mine, base, unacknowledged, metAutosave }) => {
        const sent = asStored(mine).get(id);
        if (sent === base.get(id)) return false;
        // Autosave takes the very value that it sent for its own, whoever stored it, also in its last tries.
        if ((write.underAutosave || metAutosave) && unacknowledged && sent === value) return true;
        return landings.some(({ after }) => after && fieldsOf(after).get(id) === value);
      });
    write.mayReplace = (id, value) => !touched.has(id) || seen.has(`${id}=${value}`) || isOwnWork(id, value);
  }

  #acknowledge(outer: string): void {
    const { server } = this.ledger;
    for (const id of [...this.#touched, ...server.keys()]) {
      if (isWithin(id, stored(outer))) this.#see(id, server.get(id));
    }
  }

  #see(id: string, value: string | undefined): void {
    this.#seen.add(`${id}=${value}`);
  }
}
