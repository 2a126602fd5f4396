import { type Json, type JsonList, isList, isMap, member } from '../../json/value.js';

/** Given the stored items that are still free, proposes the index of the one that a written item came from. */
type Matcher = (free: ReadonlyMap<number, Json>) => (item: Json, index: number) => number | undefined;

/**
 * For each written item, the stored one that it came from, if any. The surest sign goes first: equal content, the
 * same name, half of the members in common, and last the same place in a list of the same length.
 */
export function originalsOf(stored: JsonList, written: JsonList): (Json | undefined)[] {
  const free = new Map(stored.entries());
  const originals: (Json | undefined)[] = written.map(() => undefined);
  const byPlace: Matcher = () => (item, index) =>
    stored.length === written.length && nameOf(item) === nameOf(stored[index]) ? index : undefined;

  for (const matcher of [bySame(fingerprint), bySame(nameOf), bySharedMembers, byPlace]) {
    const propose = matcher(free);
    for (const [index, item] of written.entries()) {
      const match = originals[index] === undefined ? propose(item, index) : undefined;
      if (match === undefined) continue;
      originals[index] = free.get(match);
      free.delete(match);
    }
  }
  return originals;
}

function bySame(keyOf: (item: Json) => string | undefined): Matcher {
  return (free) => {
    const holders = holdersOf(free, (item) => [keyOf(item) ?? []].flat());
    return (item) => holders.get(keyOf(item))?.pop();
  };
}

const bySharedMembers: Matcher = (free) => {
  const holders = holdersOf(free, memberPrints);
  return (item) => {
    const prints = memberPrints(item);
    const shared = new Map<number, number>();
    for (const print of prints) {
      // A member that several items have tells none of them apart.
      const [holder, rival] = holders.get(print) ?? [];
      if (holder !== undefined && rival === undefined) shared.set(holder, (shared.get(holder) ?? 0) + 1);
    }
    return [...shared].find(([, count]) => count * 2 >= prints.length)?.[0];
  };
};

/** The indexes of the items that have each key, last first. */
function holdersOf(
  items: ReadonlyMap<number, Json>,
  keysOf: (item: Json) => string[],
): Map<string | undefined, number[]> {
  const found = new Map<string | undefined, number[]>();
  for (const [index, item] of [...items].reverse()) {
    for (const key of keysOf(item)) {
      const holders = found.get(key) ?? [];
      holders.push(index);
      found.set(key, holders);
    }
  }
  return found;
}

function nameOf(item: Json | undefined): string | undefined {
  const name = member(item, 'name');
  return typeof name === 'string' ? name : undefined;
}

/** Equal for values that differ only in null members and in the order of keys. */
function fingerprint(value: Json): string {
  if (isList(value)) return `[${value.map(fingerprint).join()}]`;
  return isMap(value) ? `{${memberPrints(value).sort().join()}}` : JSON.stringify(value);
}

function memberPrints(item: Json): string[] {
  const members = Object.entries(isMap(item) ? item : {}).filter(([, value]) => value !== null);
  return members.map(([key, value]) => `${JSON.stringify(key)}:${fingerprint(value)}`);
}
