import type { RecentStrings } from './recent-strings.js';
import { type Json, type JsonList, type JsonMap, isList, isMap, isNode, member } from './value.js';

/** What `share` throws for a value past the depth that it was given. */
export class TooDeep extends Error {}

// No stack is this deep. Infinity would do, but makes every step a floating-point one.
const UNLIMITED = 1_000_000;

/**
 * Returns a deep-frozen equal of `next` that reuses every subtree of `previous` that is equal to its own.
 * The unfrozen nodes of `next` are taken over and changed in place; a frozen node must be frozen throughout.
 * A map may have `undefined` members only if its keys are fixed.
 * It throws `TooDeep` where `next` nests more than `levels` deep, which spares its caller a walk of its own.
 * With `strings`, a map's new strings are shared too, with those that were seen lately.
 */
export function share<T>(previous: unknown, next: T, levels = UNLIMITED, strings?: RecentStrings): T {
  // Two strings that are `===` can still be two copies in memory, so it matters which one is returned.
  if (previous === next) return previous as T;
  return isNode(next) ? (shareNode(previous, next, levels, strings) as T) : next;
}

/** Takes a value over, and returns it frozen throughout. */
export function deepFreeze<T>(value: T): T {
  return share(undefined, value);
}

type Node = JsonList | JsonMap;
type Members = Record<string, Json>;

const EMPTY: JsonMap = /* @__PURE__ */ Object.freeze({});

/**
 * True for a key inside `managedFields`, such as `f:image` or `.`. A Pod has over a hundred empty maps there, so
 * they are all one. Other empty maps stay apart: `structuredClone` keeps one map in two places as one, so setting
 * a key in a clone's `securityContext` would set it in its `resources` too.
 */
function isManagedFieldsKey(key: string): boolean {
  return key === '.' || key[1] === ':';
}

// Every node of every event passes here. A closure, or one more call for each map, shows in the benchmark.
function shareNode(previous: unknown, next: Node, levels: number, strings?: RecentStrings): Node {
  if (levels === 0) throw new TooDeep();
  if (isNode(previous) ? previous === next : Object.isFrozen(next)) return next;
  if (isList(next)) return shareList(isList(previous) ? previous : undefined, next, levels, strings);

  const before = isMap(previous) ? previous : EMPTY;
  // Most maps prove equal and are thrown away, so nothing is written until the first difference.
  let shared: Members | undefined;
  let size = 0;
  for (const key in next) {
    // Of what a map inherits, only its prototype could pass for JSON.
    const old = key === '__proto__' ? member(before, key) : before[key];
    const own = next[key] as Json;
    if (isNode(own)) {
      const similar = old ?? (isManagedFieldsKey(key) ? EMPTY : undefined);
      const node = shareNode(similar, own, levels - 1, strings);
      if (node !== old) shared ??= takeOver(before, next, size);
      if (shared && node !== own) shared[key] = node;
    } else if (own !== old) {
      shared ??= takeOver(before, next, size);
      const copy = strings?.copyOf(own);
      if (copy) shared[key] = copy;
    } else if (shared) {
      shared[key] = old;
    }
    size++;
  }
  if (!shared && before === previous && (before === EMPTY || Object.keys(before).length === size))
    return before;
  return settle(next, shared ?? takeOver(before, next, size));
}

function shareList(
  before: JsonList | undefined,
  next: JsonList,
  levels: number,
  strings?: RecentStrings,
): JsonList {
  const items = [...next];
  let same = before?.length === items.length;
  for (let index = 0; index < items.length; index++) {
    const old = before?.[index];
    if ((items[index] = share(old, items[index] as Json, levels - 1, strings)) !== old) same = false;
  }
  return same ? (before as JsonList) : settle(next, items);
}

/** `next` as a map that can be written, with its first members taken from `before`, which they equal. */
function takeOver(before: JsonMap, next: JsonMap, count: number): Members {
  const shared: Members = Object.isFrozen(next) ? { ...next } : next;
  for (const key in next) {
    if (count-- === 0) break;
    shared[key] = before[key] as Json;
  }
  return shared;
}

/** Freezes the outcome. A node that was frozen already keeps its identity unless a member was replaced. */
function settle<T extends Node>(next: T, shared: T): T {
  const kept = shared !== next && Object.isFrozen(next) && hasSameMembers(next, shared);
  return kept ? next : Object.freeze(shared);
}

function hasSameMembers<T extends Node>(a: T, b: T): boolean {
  return (Object.keys(a) as (keyof T)[]).every((key) => a[key] === b[key]);
}
