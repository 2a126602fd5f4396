import { type Json, isList, member, setMember } from './value.js';

/**
 * Returns a deep-frozen equal of `next` that reuses every subtree of `previous` that is equal to its own.
 * The unfrozen nodes of `next` are taken over and changed in place; a frozen node must be frozen throughout.
 */
export function share<T>(previous: unknown, next: T): T {
  if (typeof next !== 'object' || next === null || previous === next) return next;
  return (isList(next) ? shareList(previous, next as Json[]) : shareMap(previous, next as Members)) as T;
}

/** Freezes a value throughout, in place. */
export function deepFreeze<T>(value: T): T {
  return share(undefined, value);
}

type Members = Record<string, Json>;

function shareList(previous: unknown, next: Json[]): unknown {
  if (!isList(previous) && Object.isFrozen(next)) return next;
  const before = isList(previous) ? previous : undefined;
  let same = before?.length === next.length;
  for (let index = 0; index < next.length; index++) {
    const item = share(before?.[index], next[index] as Json);
    if (item !== before?.[index]) same = false;
    if (item === next[index]) continue;
    if (Object.isFrozen(next)) next = [...next];
    next[index] = item;
  }
  return same ? before : Object.freeze(next);
}

function shareMap(previous: unknown, next: Members): unknown {
  let same = typeof previous === 'object' && previous !== null && !isList(previous);
  if (!same && Object.isFrozen(next)) return next;
  let size = 0;
  for (const key in next) {
    const before = member(previous, key);
    const value = share(before, next[key] as Json);
    size++;
    if (value !== before) same = false;
    if (value === next[key]) continue;
    if (Object.isFrozen(next)) next = { ...next };
    setMember(next, key, value);
  }
  return same && size === Object.keys(previous as Members).length ? previous : Object.freeze(next);
}
