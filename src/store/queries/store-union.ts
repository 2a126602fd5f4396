import type { KrmObject } from '../../api/kubernetes/object.js';
import { equal } from '../../json/equal.js';
import { newerOf } from '../newer-of.js';
import type { Row } from '../object-table.js';
import type { StoreCore, StoreListener } from '../store-core.js';

/** An object's new state, which is `undefined` once no store holds it. */
export interface ObjectChange {
  readonly uid: string;
  readonly object: KrmObject | undefined;
}

interface Member extends ObjectChange {
  /** As of the last `takeChanges()`. */
  object: KrmObject | undefined;
  holders: readonly StoreCore[];
}

/** The objects of a changing set of stores: each once, at its newest. It runs no code of the user's. */
export class StoreUnion {
  readonly #onChange: () => void;
  readonly #listeners = new Map<StoreCore, StoreListener>();
  readonly #members = new Map<string, Member>();
  #touched: Member[] = [];
  #synced = true;
  #closed = true;

  /** @param onChange Called after a store's event is wholly applied: never halfway through pruning. */
  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** True when every store is synced. */
  get synced(): boolean {
    return this.#synced;
  }

  /** True when every store is closed. */
  get closed(): boolean {
    return this.#closed;
  }

  /** Joins and leaves stores until it has these. False if it had them already. */
  setStores(stores: ReadonlySet<StoreCore>): boolean {
    const leaving = [...this.#listeners].filter(([store]) => !stores.has(store));
    const joining = [...stores].filter((store) => !this.#listeners.has(store));
    for (const [store, listener] of leaving) {
      store.listeners.delete(listener);
      this.#listeners.delete(store);
      for (const uid of store.table.rows.keys()) this.#release(uid, store);
    }
    for (const store of joining) this.#join(store);
    this.#readStatus();
    return leaving.length + joining.length > 0;
  }

  /** The objects as of the last `takeChanges()`. */
  *objects(): Iterable<KrmObject> {
    for (const { object } of this.#members.values()) if (object) yield object;
  }

  /** What has changed since the last call. The records are good until the next one. */
  takeChanges(): ObjectChange[] {
    const changes: ObjectChange[] = [];
    for (const member of this.#touched) {
      const object = newestOf(member);
      if (!object) this.#members.delete(member.uid);
      if (isSame(member.object, object)) continue;
      member.object = object;
      changes.push(member);
    }
    this.#touched = [];
    return changes;
  }

  /** Stops listening to the stores. */
  close(): void {
    for (const [store, listener] of this.#listeners) store.listeners.delete(listener);
  }

  #join(store: StoreCore): void {
    // Nearly every object is in one store only, and all of those share this list.
    const alone = [store];
    const hold = (uid: string): void => {
      let member = this.#members.get(uid);
      if (member) member.holders = [...member.holders, store];
      else this.#members.set(uid, (member = { uid, object: undefined, holders: alone }));
      this.#touched.push(member);
    };
    const listener: StoreListener = {
      rowChanged: ({ type, object: { metadata } }) => {
        if (type === 'added') hold(metadata.uid);
        else if (type === 'deleted') this.#release(metadata.uid, store);
        else this.#touch(metadata.uid);
        store.queue.push(this.#onChange);
      },
      statusChanged: () => {
        this.#readStatus();
        store.queue.push(this.#onChange);
      },
    };
    store.listeners.add(listener);
    this.#listeners.set(store, listener);
    for (const uid of store.table.rows.keys()) hold(uid);
  }

  #readStatus(): void {
    const stores = [...this.#listeners.keys()];
    this.#synced = stores.every(({ synced }) => synced);
    this.#closed = stores.every(({ closed }) => closed);
  }

  #release(uid: string, store: StoreCore): void {
    const member = this.#touch(uid);
    member.holders = member.holders.filter((holder) => holder !== store);
  }

  #touch(uid: string): Member {
    const member = this.#members.get(uid) as Member;
    this.#touched.push(member);
    return member;
  }
}

function newestOf({ uid, holders }: Member): KrmObject | undefined {
  let newest: KrmObject | undefined;
  for (const { table } of holders) {
    const { object } = table.rows.get(uid) as Row;
    newest = newest ? newerOf(newest, object) : object;
  }
  return newest;
}

/** Each store has its own copy of an object, and a second store catching up is no change. */
function isSame(a: KrmObject | undefined, b: KrmObject | undefined): boolean {
  if (!a || !b) return a === b;
  return a.metadata.resourceVersion === b.metadata.resourceVersion && equal(a, b);
}
