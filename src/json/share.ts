import { type Json, isList, isMap, member, setMember } from './value.js';

/**
 * Returns a deep-frozen equal of `next` that reuses every subtree of `previous` that is equal to its own.
 * The unfrozen nodes of `next` are taken over and changed in place; a frozen node must be frozen throughout.
 */
export function share<T>(previous: unknown, next: T): T {
  return shareValue(previous, next as Json, []) as T;
}

/** Freezes a value throughout, in place. */
export function deepFreeze<T>(value: T): T {
  return share(undefined, value);
}

type Members = Record<string, Json>;

/** The last new string of each length. An object repeats its strings, above all its timestamps. */
type Recent = string[];

function shareValue(previous: unknown, next: Json, recent: Recent): Json {
  // Two strings that are `===` can still be two copies in memory, so it matters which one is returned.
  if (previous === next) return previous as Json;
  if (typeof next === 'string') {
    const slot = next.length % 64;
    return recent[slot] === next ? recent[slot] : (recent[slot] = next);
  }
  if (typeof next !== 'object' || next === null) return next;
  return isList(next) ? shareList(previous, next as Json[], recent) : shareMap(previous, next, recent);
}

function shareList(previous: unknown, next: Json[], recent: Recent): Json {
  const before = isList(previous) ? previous : undefined;
  if (!before && Object.isFrozen(next)) return next;
  const items = next.map((item, index) => shareValue(before?.[index], item, recent));
  const isLike = (list: readonly Json[]): boolean => items.every((item, index) => item === list[index]);
  if (before?.length === items.length && isLike(before)) return before;
  return Object.freeze(isLike(next) ? next : items);
}

function shareMap(previous: unknown, next: Members, recent: Recent): Json {
  let same = isMap(previous);
  if (!same && Object.isFrozen(next)) return next;
  const keys = same ? Object.keys(previous as Members) : [];
  // Most maps prove equal and are thrown away, so nothing is written until that is known.
  const values: Json[] = [];
  let replaced = false;
  for (const key in next) {
    // Keys nearly always come in the same order, which spares the test for an own member.
    const before = keys[values.length] === key ? (previous as Members)[key] : member(previous, key);
    const value = shareValue(before, next[key] as Json, recent);
    values.push(value);
    if (value !== before) same = false;
    if (value !== next[key]) replaced = true;
  }
  if (same && values.length === keys.length) return previous as Members;
  if (Object.isFrozen(next)) {
    if (!replaced) return next;
    next = { ...next };
  }
  let index = 0;
  for (const key in next) setMember(next, key, values[index++] as Json);
  return Object.freeze(next);
}
