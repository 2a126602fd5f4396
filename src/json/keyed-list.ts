import { type Field, type JsonList, isList, isNode, member } from './value.js';

/** The fields that identify the items of a list, such as `['name']`. */
export type ItemKeys = readonly string[];

/** Where each item of a list is, by its id. */
interface ListIndex {
  readonly keys: ItemKeys;
  /** Of items with the same id, the first counts. */
  readonly positions: ReadonlyMap<string, number>;
  /** True when every item has all of its keys, and no two have the same. */
  readonly unique: boolean;
}

// Without this, looking up each item of a list would take the square of its length.
const indexes = /* @__PURE__ */ new WeakMap<JsonList, ListIndex>();

/** The values of an item's keys, as one text. */
export function idOf(item: unknown, keys: ItemKeys): string {
  return JSON.stringify(keys.map((key) => member(item, key)));
}

/** Indexes a list. The index of a frozen list is remembered, so its items must be frozen too. */
export function indexOf(list: JsonList, keys: ItemKeys): ListIndex {
  const known = indexes.get(list);
  if (known?.keys.length === keys.length && keys.every((key, at) => key === known.keys[at])) return known;

  const positions = new Map<string, number>();
  list.forEach((item, position) => {
    const id = idOf(item, keys);
    if (!positions.has(id)) positions.set(id, position);
  });
  const complete = list.every((item) => keys.every((key) => isKey(member(item, key))));
  const index = { keys, positions, unique: complete && positions.size === list.length };
  if (Object.isFrozen(list)) indexes.set(list, index);
  return index;
}

function isKey(value: Field): boolean {
  return value !== undefined && value !== null && !isNode(value);
}

/** The position of the item with these values, or -1. It is `undefined` unless the list is indexed by just them. */
export function indexedPosition(list: JsonList, values: object): number | undefined {
  const index = indexes.get(list);
  const fits =
    index?.keys.length === Object.keys(values).length &&
    index.keys.every((key) => Object.hasOwn(values, key));
  return fits ? (index.positions.get(idOf(values, index.keys)) ?? -1) : undefined;
}

/** True for a list whose items have complete, unique keys. */
export function isKeyed(value: Field, keys: ItemKeys): value is JsonList {
  return isList(value) && keys.length > 0 && indexOf(value, keys).unique;
}

/** The ids of a list's items, in order. Anything else has none. */
export function idsOf(value: Field, keys: ItemKeys): string[] {
  return [...positionsIn(value, keys).keys()];
}

/** True when the items that two lists have in common come in the same order. */
export function keepsOrder(a: Field, b: Field, keys: ItemKeys): boolean {
  return ascends(positionsOf(a, b, keys).filter((position) => position !== undefined));
}

/** True when `list` cannot be had from `from` by removing items and appending others. */
export function isReordered(from: Field, list: Field, keys: ItemKeys): boolean {
  return !ascends(positionsOf(list, from, keys).map((position) => position ?? Infinity));
}

/** The items of `list` that `other` has too. */
export function itemsAlsoIn(other: Field, list: Field, keys: ItemKeys): JsonList {
  const positions = positionsIn(other, keys);
  return isList(list) ? list.filter((item) => positions.has(idOf(item, keys))) : [];
}

/** The ids of the items that have changed places with another, among those that two lists have in common. */
export function movedIds(from: Field, list: Field, keys: ItemKeys): string[] {
  const [before, after] = [itemsAlsoIn(list, from, keys), itemsAlsoIn(from, list, keys)];
  const ranks = positionsOf(after, before, keys);
  let highest = -1;
  // An item has stayed if the same items precede it.
  return idsOf(after, keys).filter((_, position) => {
    highest = Math.max(highest, ranks[position] ?? position);
    return ranks[position] !== position || highest !== position;
  });
}

/**
 * The items in the order that they have in `model`. One that `model` lacks comes after all that preceded it,
 * since later items, such as environment variables, can refer to earlier ones.
 */
export function arrange(items: JsonList, model: Field, keys: ItemKeys): JsonList {
  const wanted = positionsIn(model, keys);
  let latest = -1;
  const ranked = items.map((item) => {
    const rank = wanted.get(idOf(item, keys));
    latest = Math.max(latest, rank ?? -1);
    return { item, rank: rank ?? latest + 0.5 };
  });
  const arranged = ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
  return arranged.every((item, position) => item === items[position]) ? items : Object.freeze(arranged);
}

function positionsIn(value: Field, keys: ItemKeys): ReadonlyMap<string, number> {
  return isList(value) ? indexOf(value, keys).positions : new Map();
}

/** Where `other` has each item of `list`. */
function positionsOf(list: Field, other: Field, keys: ItemKeys): (number | undefined)[] {
  const positions = positionsIn(other, keys);
  return idsOf(list, keys).map((id) => positions.get(id));
}

function ascends(numbers: readonly number[]): boolean {
  return numbers.every((number, at) => number >= (numbers[at - 1] ?? number));
}
