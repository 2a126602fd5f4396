import { equal } from '../json/equal.js';
import { type Path, child } from '../json/path.js';
import { type Field, type Json, isList, isMap, member, setMember } from '../json/value.js';
import { isPlainMap, isTextMap, unlessBlank } from './blanks.js';
import { type DraftView, pairByKeys } from './draft-view.js';

/**
 * The draft's value as a model that a form may own. Signal Forms tracks a list item by a symbol that it writes
 * onto it, so the model is not frozen, and each item keeps the symbols of the one that it follows.
 */
export function toModel(view: DraftView | undefined, path: Path, previous: unknown, empty: unknown): unknown {
  const value = view?.value(path);
  if (isList(value)) {
    const earlier: readonly unknown[] = isList(previous) ? previous : [];
    const items = pairByKeys(value, earlier, view?.listKeys(path) ?? []).map((paired, index) =>
      toModel(view, [...path, index], earlier[paired], child(empty, 0)),
    );
    return isList(previous) && sameMembers(items, previous) ? previous : items;
  }
  if (isMap(value ?? empty)) {
    const map: Record<string | symbol, Json> = {};
    for (const key of Object.keys({ ...(isMap(empty) && empty), ...(value as object) })) {
      setMember(map, key, toModel(view, [...path, key], member(previous, key), member(empty, key)) as Json);
    }
    if (!isMap(previous)) return map;
    for (const symbol of Object.getOwnPropertySymbols(previous))
      map[symbol] = Reflect.get(previous, symbol) as Json;
    return sameMembers(map, previous) ? previous : map;
  }
  if (value !== undefined) return value;
  // An input that somebody has cleared stays clear.
  if (previous === '' || previous === null) return previous;
  if (!isList(empty)) return empty;
  return equal(previous, []) ? previous : [];
}

/** The value to write for a model that was `shown` and is now `next`. What is unchanged stays as the draft has it. */
export function fromModel(
  view: DraftView,
  path: Path | undefined,
  shown: unknown,
  next: unknown,
  empty: unknown,
): Field {
  if (path && equal(next, shown)) return view.value(path);
  const stored = path && view.stored(path);
  if (isList(next)) {
    const earlier: readonly unknown[] = isList(shown) ? shown : [];
    const origins = originsOf(next, earlier);
    const items = next.map((item, index) => {
      const from = origins[index] ?? -1;
      const itemPath = path && from >= 0 ? [...path, from] : undefined;
      return fromModel(view, itemPath, earlier[from], item, child(empty, 0)) ?? (isMap(item) ? {} : item);
    });
    return unlessBlank(items, stored);
  }
  if (!isPlainMap(next)) return unlessBlank(next as Field, stored);
  // A new map without members can mean something, as `emptyDir: {}` does.
  if (shown === undefined && equal(next, {})) return {};
  const holdsEntries = equal(empty, {}) || isTextMap(path ?? []);
  const map: Record<string, Json> = {};
  for (const key of Object.keys(next)) {
    const [was, now, filler] = [member(shown, key), member(next, key), member(empty, key)];
    // An entry that somebody added stays when it is cleared, or its row would vanish under the caret.
    const isBlankEntry = holdsEntries && now === '' && filler === undefined;
    const value = isBlankEntry ? '' : fromModel(view, path && [...path, key], was, now, filler);
    if (value !== undefined) setMember(map, key, value);
  }
  return unlessBlank(map, stored);
}

/**
 * For each item, the index of the earlier one that it came from, or -1. A moved item is itself, and an edited one is a
 * copy in its old place. Once the length has changed, places say nothing, and a copy is known by its content.
 */
function originsOf(items: readonly unknown[], earlier: readonly unknown[]): number[] {
  const byIdentity = new Map(earlier.map((item, index) => [item, index]));
  const isResized = items.length !== earlier.length;
  const byContent = new Map(isResized ? earlier.map((item, index) => [JSON.stringify(item), index]) : []);
  return items.map((item, index) => {
    // Rows can look alike and differ in the draft, where one has an empty text that the other lacks.
    const isInPlace = !isResized || equal(item, earlier[index]);
    return byIdentity.get(item) ?? (isInPlace ? index : (byContent.get(JSON.stringify(item)) ?? -1));
  });
}

function sameMembers(a: object, b: object): boolean {
  const entries = Object.entries(a);
  return (
    entries.length === Object.keys(b).length && entries.every(([key, value]) => value === Reflect.get(b, key))
  );
}
