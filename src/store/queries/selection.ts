import type { KrmObject } from '../../api/kubernetes/object.js';
import { type Keyed, type Order, comparerFor, sortKeysOf } from './order.js';
import { type Ranked, Ranking } from './ranking.js';

/** The part of a query that says which objects match, and in which order. */
export interface Criteria extends Order {
  readonly where?: ((object: KrmObject) => unknown) | undefined;
}

// The keys are kept and not worked out again, so that an `orderBy` that reads the clock cannot lose an entry.
interface Entry extends Keyed, Ranked {
  object: KrmObject;
}

/** The objects that match some criteria, in their order. */
export class Selection {
  readonly #criteria: Criteria;
  readonly #compare: (a: Keyed, b: Keyed) => number;
  readonly #ranking: Ranking<Entry>;
  readonly #entries = new Map<string, Entry>();

  constructor(criteria: Criteria, objects: Iterable<KrmObject>) {
    this.#criteria = criteria;
    this.#compare = comparerFor(criteria);
    this.#ranking = new Ranking<Entry>(this.#compare);
    for (const object of objects) this.set(object.metadata.uid, object);
  }

  get size(): number {
    return this.#entries.size;
  }

  /** Takes an object's new state, or `undefined` if it is gone. False if it neither matches nor did before. */
  set(uid: string, object: KrmObject | undefined): boolean {
    const { where } = this.#criteria;
    const held = this.#entries.get(uid);
    if (!object || (where && !where(object))) {
      if (held) this.#ranking.delete(held);
      return this.#entries.delete(uid);
    }
    const entry = { object, keys: sortKeysOf(object, this.#criteria), index: 0 };
    if (held && this.#compare(held, entry) === 0) {
      held.object = object;
    } else {
      if (held) this.#ranking.delete(held);
      this.#ranking.add(entry);
      this.#entries.set(uid, entry);
    }
    return true;
  }

  /** A frozen window on the objects. It is `previous` itself if that holds the same. */
  window(previous: readonly KrmObject[] | undefined, offset = 0, limit = Infinity): readonly KrmObject[] {
    const entries = this.#ranking.slice(offset, offset + limit);
    const same =
      previous?.length === entries.length && entries.every(({ object }, index) => object === previous[index]);
    return same ? previous : Object.freeze(entries.map(({ object }) => object));
  }
}
