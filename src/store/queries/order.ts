import { KrmError } from '../../api/error.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import type { DeepReadonly } from '../../json/value.js';

/**
 * What objects are sorted by. Numbers, dates and booleans (`false` first) compare by value, and come before
 * text. Text compares by code unit, as `<` does. `undefined`, `null`, `NaN` and an invalid date count as missing,
 * and come last in either direction.
 *
 * Use `toLowerCase()` to ignore case, and turn a quantity such as `500m` into a number.
 */
export type SortKey = string | number | boolean | DeepReadonly<Date> | null | undefined;

type PlainKey = string | number | undefined;

/** An object with its sort keys. */
export interface Keyed {
  readonly object: KrmObject;
  readonly keys: readonly PlainKey[];
}

/** The part of a query that gives the order. */
export interface Order {
  readonly orderBy?: ((object: KrmObject) => SortKey | readonly SortKey[]) | undefined;
  readonly descending?: boolean | readonly boolean[] | undefined;
}

/** The sort keys of an object. Without `orderBy` they are its namespace and name. */
export function sortKeysOf(object: KrmObject, { orderBy }: Order): readonly PlainKey[] {
  if (!orderBy) return [object.metadata.namespace ?? '', object.metadata.name];
  const keys: unknown = orderBy(object);
  return Array.isArray(keys) ? keys.map(plainKey) : [plainKey(keys)];
}

/** Compares by keys, and then by namespace, name and UID, so that the order never depends on arrival. */
export function comparerFor({ descending = false }: Order): (a: Keyed, b: Keyed) => number {
  return (a, b) => {
    for (let n = 0; n < a.keys.length || n < b.keys.length; n++) {
      const reversed = typeof descending === 'boolean' ? descending : descending[n];
      const order = compareKeys(a.keys[n], b.keys[n], reversed ? -1 : 1);
      if (order !== 0) return order;
    }
    const first = a.object.metadata;
    const second = b.object.metadata;
    return (
      compareKeys(first.namespace ?? '', second.namespace ?? '') ||
      compareKeys(first.name, second.name) ||
      compareKeys(first.uid, second.uid)
    );
  };
}

function compareKeys(a: PlainKey, b: PlainKey, direction = 1): number {
  if (a === b) return 0;
  if (a === undefined) return 1;
  if (b === undefined) return -1;
  const before = typeof a === typeof b ? a < b : typeof a === 'number';
  return before ? -direction : direction;
}

function plainKey(key: unknown): PlainKey {
  if (typeof key === 'string') return key;
  if (key === undefined || key === null) return undefined;
  if (typeof key === 'number' || typeof key === 'boolean' || key instanceof Date) {
    const value = Number(key);
    return Number.isNaN(value) ? undefined : value;
  }
  const message = `orderBy must give text, a number, a boolean, a date, nothing, or a list of those. It gave a value of type ${typeof key}.`;
  throw new KrmError('INVALID_ARGUMENT', message);
}
