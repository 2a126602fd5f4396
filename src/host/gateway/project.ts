import { utf8Bytes } from '../../api/bytes.js';
import { MAX_FRAME_CHARS, tooLong } from '../../api/framing/limits.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import type { Keys } from '../../json/path.js';
import { toPointer } from '../../json/pointer.js';
import { type Json, isList, isMap, setMember } from '../../json/value.js';
import type { View } from './view.js';

/** A value that a projection withheld. It must never be sent. */
export interface Withheld {
  readonly pointer: string;
  readonly value: Json;
}

/** An object as a page may see it, and what was withheld from it, sorted by pointer. */
export interface Projected {
  readonly object: KrmObject;
  readonly withheld: readonly Withheld[];
}

/** Applies a view to an object, which is left as it is. Throws when no event could name all that is withheld. */
export function project(whole: KrmObject, { removed, redacted }: View): Projected {
  const withheld: Withheld[] = [];
  let pointerChars = 0;
  const kept = takeOut(whole as unknown as Json, removed, [], () => undefined);
  const object = takeOut(kept ?? {}, redacted, [], (path, value) => {
    const pointer = toPointer(path);
    // Each pointer repeats its parents, so many values below one long key would fill the host's memory.
    if ((pointerChars += pointer.length) > MAX_FRAME_CHARS) throw tooLong();
    withheld.push({ pointer, value });
  });
  return { object: object as unknown as KrmObject, withheld: sortedByBytes(withheld) };
}

/** As gateways in other languages sort. */
function sortedByBytes(withheld: readonly Withheld[]): Withheld[] {
  return withheld
    .map((entry) => ({ entry, bytes: utf8Bytes(entry.pointer) }))
    .sort((a, b) => (a.bytes < b.bytes ? -1 : 1))
    .map(({ entry }) => entry);
}

/** `value` without what the patterns match below `path`, or `undefined` when nothing is left of it. */
function takeOut(
  value: Json,
  patterns: readonly Keys[],
  path: Keys,
  taken: (path: Keys, value: Json) => void,
): Json | undefined {
  if (patterns.length === 0) return value;
  if (goesWhole(value, patterns, path.length)) {
    taken(path, value);
    return undefined;
  }
  const below = (key: string, inner: Json): Json | undefined =>
    takeOut(inner, following(patterns, path.length, key), [...path, key], taken);
  // An item that was emptied keeps its place, so that the indexes in pointers hold.
  if (isList(value))
    return value.map((item, index) => (item === null ? null : (below(`${index}`, item) ?? {})));
  if (!isMap(value)) return value;

  const entries = Object.entries(value);
  const rest: Record<string, Json> = {};
  let emptied = entries.length > 0;
  for (const [key, inner] of entries) {
    const left = below(key, inner);
    if (left === undefined) continue;
    setMember(rest, key, left);
    emptied = false;
  }
  return emptied ? undefined : rest;
}

function goesWhole(value: Json, patterns: readonly Keys[], depth: number): boolean {
  if (patterns.some((pattern) => pattern.length === depth)) return true;
  if (isList(value)) {
    // A list cannot lose an item without a placeholder or a shift, so it goes in place of the item.
    return value.some((item, index) => goesWhole(item, following(patterns, depth, `${index}`), depth + 1));
  }
  // "Every key of this" also covers a value that turns out to have no keys.
  const everyKey = (pattern: Keys): boolean => pattern.length === depth + 1 && pattern[depth] === '*';
  return value !== null && !isMap(value) && patterns.some(everyKey);
}

/** The patterns that go on through `key`. */
function following(patterns: readonly Keys[], depth: number, key: string): Keys[] {
  return patterns.filter((pattern) => pattern[depth] === '*' || pattern[depth] === key);
}
