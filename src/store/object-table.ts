import { asyncScheduler } from 'rxjs';
import { MAX_OBJECT_DEPTH } from '../api/framing/limits.js';
import type { KrmObject, ObjectName, Redaction } from '../api/kubernetes/object.js';
import { isOlder } from '../api/kubernetes/version.js';
import { equal } from '../json/equal.js';
import { RecentStrings } from '../json/recent-strings.js';
import { deepFreeze, share } from '../json/share.js';

/** One object in the table. A row lives from the object's arrival until its removal. */
export interface Row {
  object: KrmObject;
  redacted: readonly Redaction[];
  /** The last snapshot cycle in which the object was seen. */
  cycle: number;
  /** Counts what was applied to this row, so that a read can tell that it was overtaken. */
  updates: number;
  /** The version that a read brought, and when, until the watch has caught up with it. */
  readAhead: { readonly version: string; readonly at: number } | undefined;
  /** Its place in the table's ordered list, while there is one. */
  index: number;
}

/** What happened to one row. For a deletion, `object` is the last one held. */
export interface RowChange {
  readonly type: 'added' | 'modified' | 'deleted';
  readonly object: KrmObject;
  readonly previous?: KrmObject;
}

// A gateway's snapshot can be older than a read, by as long as its list takes. A restore of etcd takes longer.
const SNAPSHOT_LAG_MS = 60_000;

const NOTHING_REDACTED: readonly Redaction[] = Object.freeze([]);

/** The server's objects by UID, in arrival order, deep-frozen and structurally shared. */
export class ObjectTable {
  readonly rows = new Map<string, Row>();
  /** Counts snapshots. Versions are ordered only within one, since a restored server can go back. */
  cycle = 0;
  readonly #uidByName = new Map<string, string>();
  /** The rows that went while a read was ahead of the watch, which may yet replay their return to a selector. */
  readonly #leftAhead = new Map<string, Row>();
  readonly #onChange: (change: RowChange) => void;
  readonly #strings = new RecentStrings();
  #lastAdded: KrmObject | undefined;
  // Copying this is many times cheaper than walking the rows. It lasts until a row goes.
  #ordered: KrmObject[] | undefined;

  constructor(onChange: (change: RowChange) => void) {
    this.#onChange = onChange;
  }

  /** A new array of the objects, in arrival order. */
  objects(): KrmObject[] {
    this.#ordered ??= [...this.rows.values()].map((row, index) => {
      row.index = index;
      return row.object;
    });
    return this.#ordered.slice();
  }

  /** The UID of the object that took this name last. */
  uidOf(name: ObjectName): string | undefined {
    return this.#uidByName.get(nameKey(name));
  }

  /**
   * Applies an event of the watch. Stream order decides, since an extension server's versions need not rise. Only
   * after a read has got ahead of the watch are the events before the read's version late, and left out.
   * Throws `TooDeep` for an object past the limit, and keeps the one that it held.
   */
  put(object: KrmObject, redacted = NOTHING_REDACTED): void {
    const row = this.rows.get(object.metadata.uid);
    if (!row) {
      const left = this.#leftAhead.get(object.metadata.uid);
      this.#leftAhead.delete(object.metadata.uid);
      if (!left || !this.#isLate(object, left)) this.#add(object, redacted);
      else this.#add(left.object, withRevisions(left.redacted, redacted), left.readAhead);
    } else if (this.#isLate(object, row)) {
      row.cycle = this.cycle;
      this.#replace(row, row.object, withRevisions(row.redacted, redacted));
    } else {
      row.readAhead = undefined;
      row.cycle = this.cycle;
      row.updates++;
      this.#replace(row, this.#admit(object, row.object), redacted);
    }
  }

  /** Applies the answer to a read, which may be ahead of the watch. */
  putRead(row: Row, object: KrmObject, redacted: readonly Redaction[]): void {
    const version = object.metadata.resourceVersion;
    if (version !== row.object.metadata.resourceVersion)
      row.readAhead = { version, at: asyncScheduler.now() };
    row.updates++;
    this.#replace(row, share(row.object, object), redacted);
  }

  remove(uid: string): void {
    const row = this.rows.get(uid);
    if (!row) return;
    const { object, readAhead } = row;
    if (readAhead) this.#leftAhead.set(uid, row);
    this.rows.delete(uid);
    this.#ordered = undefined;
    if (this.uidOf(object.metadata) === uid) this.#uidByName.delete(nameKey(object.metadata));
    this.#onChange({ type: 'deleted', object });
  }

  /** Removes what the snapshot that has just ended did not hold. */
  prune(): void {
    for (const [uid, row] of this.rows) if (row.cycle !== this.cycle) this.remove(uid);
    for (const [uid, row] of this.#leftAhead) if (!this.#leadOf(row)) this.#leftAhead.delete(uid);
  }

  #isLate({ metadata }: KrmObject, row: Row): boolean {
    const lead = this.#leadOf(row);
    return lead !== undefined && isOlder(metadata.resourceVersion, lead);
  }

  /** The version of a read that the present snapshot may still be behind. */
  #leadOf({ cycle, readAhead }: Row): string | undefined {
    const holds =
      readAhead && (cycle === this.cycle || asyncScheduler.now() - readAhead.at < SNAPSHOT_LAG_MS);
    return holds ? readAhead.version : undefined;
  }

  /** Checks the depth of an object, shares it with a similar one and freezes it, all in one walk. */
  #admit(object: KrmObject, similar: KrmObject | undefined): KrmObject {
    return share(similar, object, MAX_OBJECT_DEPTH, this.#strings);
  }

  #replace(row: Row, object: KrmObject, redacted: readonly Redaction[]): void {
    const { object: previous, redacted: redactedBefore } = row;
    row.object = object;
    row.redacted = share(redactedBefore, redacted);
    if (this.#ordered) this.#ordered[row.index] = row.object;
    if (row.object !== previous || row.redacted !== redactedBefore) {
      this.#onChange({ type: 'modified', object: row.object, previous });
    }
  }

  #add(arrived: KrmObject, redacted: readonly Redaction[], readAhead?: Row['readAhead']): void {
    // Neighbours in a list are often replicas of one template, so most of a new object exists already.
    const object = (this.#lastAdded = this.#admit(arrived, this.#lastAdded));
    const { metadata } = object;
    this.rows.set(metadata.uid, {
      object,
      redacted: deepFreeze(redacted),
      cycle: this.cycle,
      updates: 0,
      readAhead,
      index: this.rows.size,
    });
    this.#ordered?.push(object);
    this.#uidByName.set(nameKey(metadata), metadata.uid);
    this.#onChange({ type: 'added', object });
  }
}

/** `records` with the revisions that `source` knows. Only a stream has them; a read names just the paths. */
export function withRevisions(
  records: readonly Redaction[],
  source: readonly Redaction[],
): readonly Redaction[] {
  return records.map((record) => source.find(({ path }) => equal(path, record.path)) ?? record);
}

/** Equal for objects of one namespace and name. */
export function nameKey({ namespace = '', name }: ObjectName): string {
  return `${namespace}/${name}`;
}
