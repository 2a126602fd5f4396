import { KrmError } from '../../api/error.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { refuseNearMisses } from '../../api/near-miss.js';
import { checkFunctions } from '../../api/options.js';
import { equal } from '../../json/equal.js';
import { type DeepReadonly, isMap } from '../../json/value.js';
import { checkStoreOptions } from '../live-resource-store.js';
import type { SortKey } from './order.js';
import type { Criteria } from './selection.js';

/**
 * Which objects to show, and in which order. `where` and `orderBy` are called when an object changes, so they
 * should depend on the object alone. To filter by something else, give a new query with a new function.
 */
export interface Query<T = KrmObject> {
  /** Keeps the objects for which it gives a truthy value. By default, all. */
  readonly where?: ((object: DeepReadonly<T>) => unknown) | undefined;
  /** Gives an object's sort key, or several. Ties go by namespace and name, which is also the default order. */
  readonly orderBy?: ((object: DeepReadonly<T>) => SortKey | readonly SortKey[]) | undefined;
  /** Reverses the order of every key, or with a list, of each key that has `true` at its place. */
  readonly descending?: boolean | readonly boolean[] | undefined;
  /** How many matches to skip. Default 0. */
  readonly offset?: number | undefined;
  /** The most objects to give. By default, all. With 0 the query only counts. */
  readonly limit?: number | undefined;
  /** The least time between two emissions that changes to objects cause. With 0 it emits each. Default 16. */
  readonly batchMs?: number | undefined;
}

/** A query that was checked, with its defaults filled in. */
export interface CheckedQuery extends Criteria {
  readonly offset: number;
  readonly limit: number;
  readonly batchMs: number;
}

/** Throws for a bad query. The result is a copy, so the caller may go on to change its own. */
export function checkQuery<T>(query: Query<T>): CheckedQuery {
  const given: unknown = query;
  if (!isMap(given)) refuse('A query must be an object, such as { where, orderBy, limit }.');
  refuseNearMisses('the query', query, {
    where: 'function',
    orderBy: ['function', 'string'],
    descending: ['boolean', 'array'],
    offset: 'number',
    limit: 'number',
    batchMs: 'number',
  });
  const { where, orderBy, descending = false, offset = 0, limit = Infinity, batchMs } = query;
  if (where !== undefined) checkFunctions({ where });
  if (orderBy !== undefined) checkFunctions({ orderBy });
  if (orderBy?.length === 2)
    refuse('orderBy takes one object and gives its sort key. It does not compare two.');
  if (![descending].flat().every((each: unknown) => typeof each === 'boolean'))
    refuse('descending must be a boolean, or a list with one for each sort key.');
  if (!isCount(offset)) refuse('offset must be a whole number from 0.');
  if (!isCount(limit) && limit !== Infinity) refuse('limit must be a whole number from 0.');
  return {
    ...({ where, orderBy } as Criteria),
    descending: typeof descending === 'boolean' ? descending : [...descending],
    offset,
    limit,
    ...checkStoreOptions({ batchMs }),
  };
}

/** True when two queries differ at most in their window and their pace. */
export function sameCriteria(a: Criteria, b: Criteria): boolean {
  return a.where === b.where && a.orderBy === b.orderBy && equal(a.descending, b.descending);
}

function isCount(value: number): boolean {
  return Number.isInteger(value) && value >= 0;
}

function refuse(message: string): never {
  throw new KrmError('INVALID_ARGUMENT', message);
}
