import type { KrmObject } from '../../api/kubernetes/object.js';
import type { StoresUpdate } from './follow-stores.js';
import { type CheckedQuery, sameCriteria } from './query.js';
import { Selection } from './selection.js';

interface Result {
  readonly objects: readonly KrmObject[];
  readonly total: number;
  readonly synced: boolean;
}

/** The state of one subscription to a live query. */
export class QueryView {
  #query: CheckedQuery;
  #selection: Selection;
  #stores: Pick<StoresUpdate, 'objects' | 'synced'> | undefined;
  #result: Result | undefined;

  constructor(query: CheckedQuery) {
    this.#query = query;
    this.#selection = new Selection(query, []);
  }

  get batchMs(): number {
    return this.#query.batchMs;
  }

  setQuery(query: CheckedQuery): void {
    if (!sameCriteria(query, this.#query))
      this.#selection = new Selection(query, this.#stores?.objects() ?? []);
    this.#query = query;
  }

  /** False if the update cannot have changed the result. */
  apply({ changes, objects, synced }: StoresUpdate): boolean {
    let matters = synced !== this.#stores?.synced;
    this.#stores = { objects, synced };
    for (const { uid, object } of changes) if (this.#selection.set(uid, object)) matters = true;
    return matters;
  }

  /** The result, if the stores are known and it differs from the last one taken. */
  takeResult(): Result | undefined {
    if (!this.#stores) return undefined;
    const last = this.#result;
    const objects = this.#selection.window(last?.objects, this.#query.offset, this.#query.limit);
    const total = this.#selection.size;
    const { synced } = this.#stores;
    if (objects === last?.objects && total === last.total && synced === last.synced) return undefined;
    return (this.#result = Object.freeze({ objects, total, synced }));
  }
}
