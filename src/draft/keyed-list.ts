import { equal } from '../json/equal.js';
import type { ItemSelector } from '../json/path.js';
import { type Json, type JsonList, isList, member } from '../json/value.js';

/** The selector of each item, or `undefined` when keys are missing or repeated. An absent list is empty. */
export function selectorsOf(list: Json = [], keys: readonly string[] = []): ItemSelector[] | undefined {
  if (!isList(list) || keys.length === 0) return undefined;
  const selectors = list.map((item) =>
    Object.fromEntries(keys.map((key) => [key, member(item, key) ?? null])),
  );
  const complete = selectors.every((selector) =>
    Object.values(selector).every((key) => typeof key !== 'object'),
  );
  return complete && new Set(idsOf(list, keys)).size === list.length
    ? (selectors as ItemSelector[])
    : undefined;
}

/** True when the items that both lists hold are in the same order in each. */
export function keepsOrder(a: Json | undefined, b: Json | undefined, keys: readonly string[]): boolean {
  const [left, right] = [idsOf(a, keys), idsOf(b, keys)];
  return equal(
    left.filter((id) => right.includes(id)),
    right.filter((id) => left.includes(id)),
  );
}

/**
 * Sorts items into the order that they have in `model`. An item that the model lacks comes after all that
 * preceded it, since later items, such as environment variables, can refer to earlier ones.
 */
export function arrangeLike(items: JsonList, model: Json | undefined, keys: readonly string[]): Json[] {
  const wanted = idsOf(model, keys);
  let latest = -1;
  const ranks = idsOf(items, keys).map((id) => {
    const rank = wanted.indexOf(id);
    latest = Math.max(latest, rank);
    return rank < 0 ? latest + 0.5 : rank;
  });
  return items
    .map((item, index) => ({ item, rank: ranks[index] ?? 0 }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}

function idsOf(list: Json | undefined, keys: readonly string[]): string[] {
  return isList(list) ? list.map((item) => JSON.stringify(keys.map((key) => member(item, key)))) : [];
}
