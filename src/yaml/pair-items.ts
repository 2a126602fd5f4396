import { type ItemKeys, idOf, isKeyed } from '../json/keyed-list.js';
import { type Json, type JsonList, member } from '../json/value.js';
import { changedRange } from './merge.js';

/** For each item of a list, its position in an earlier version of the list, or `undefined` for a new item. */
export type Origins = (number | undefined)[];

const nameOf = (item: Json | undefined): string | undefined =>
  member(item, 'name') === undefined ? undefined : idOf(item, ['name']);

/** Pairs items by their keys. In a list without any, it goes by value, then by name, and last by place. */
export function pairItems(before: JsonList, after: JsonList, keys: ItemKeys): Origins {
  const { from, to, items } = changedRange(before, after);
  const end = from + items.length;
  const origins: Origins = after.map((_, at) => (at < from ? at : at >= end ? at - end + to : undefined));
  const free = new Set(Array.from({ length: to - from }, (_, at) => from + at));

  const pairBy = (identify: (item: Json | undefined) => string | undefined): void => {
    const waiting = new Map<string | undefined, number[]>();
    for (const origin of [...free].reverse()) {
      const id = identify(before[origin]);
      if (id !== undefined && !waiting.has(id)) waiting.set(id, []);
      waiting.get(id)?.push(origin);
    }
    for (let at = from; at < end; at++)
      free.delete((origins[at] ??= waiting.get(identify(after[at]))?.pop()) ?? -1);
  };

  if (isKeyed(before, keys) && isKeyed(after, keys)) {
    pairBy((item) => idOf(item, keys));
    return origins;
  }
  pairBy((item) => JSON.stringify(item));
  pairBy(nameOf);
  let next = from;
  for (let at = from; at < end; at++) {
    // Two names are two things, even in one place.
    const named = nameOf(after[at]) !== undefined && nameOf(before[next]) !== undefined;
    if (origins[at] === undefined && !named && free.delete(next)) origins[at] = next;
    next = (origins[at] ?? next - 1) + 1;
  }
  return origins;
}

/** An item whose text stays where it is, while others move around it. */
export interface Stay {
  readonly origin: number;
  readonly position: number;
}

/** The most items that keep their order, among them the one that was at `pinned`. */
export function staying(origins: Origins, pinned: number): Stay[] {
  const pin = origins.indexOf(pinned);
  // For each length, the ascending run of that length that ends lowest.
  type Run = Stay & { readonly previous: Run | undefined };
  const runs: Run[] = [];
  origins.forEach((origin, position) => {
    if (origin === undefined || (pin >= 0 && Math.sign(origin - pinned) !== Math.sign(position - pin)))
      return;
    let [low, high] = [0, runs.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((runs[middle]?.origin ?? 0) < origin) low = middle + 1;
      else high = middle;
    }
    runs[low] = { origin, position, previous: runs[low - 1] };
  });
  const stays: Stay[] = [];
  for (let run = runs.at(-1); run; run = run.previous) stays.push(run);
  return stays.reverse();
}
