import { groupBy } from './group-by.js';
import { type ItemKeys, arrange } from './keyed-list.js';
import { type Path, type PathSegment, indexOfItem } from './path.js';
import { type Field, type Json, type JsonList, type JsonMap, isList, isMap } from './value.js';

/** A value to put at a path. `undefined` removes what is there. */
export interface Placement {
  readonly path: Path;
  readonly value: Field;
  /** With these keys, the list at `path` keeps its items and only takes the order of `value`. */
  readonly order?: ItemKeys | undefined;
}

/**
 * `target` with values put in place, copying each map or list on the way once. `target` is what lies `depth`
 * segments along their paths. Missing parents are created, except for a removal. The copies are frozen, so the
 * result is frozen throughout if the target and the values were.
 */
export function overlay(target: Field, placements: readonly Placement[], depth = 0): Field {
  const here = placements.find(({ path }) => path.length === depth);
  if (here && !here.order) return here.value;
  const below = groupBy(
    placements.filter(({ path }) => path.length > depth),
    ({ path }) => path[depth] as PathSegment,
  );
  if (below.length === 0 && !here) return target;

  const result =
    typeof below[0]?.[0] === 'string' ? overlayMap(target, below, depth) : overlayList(target, below, depth);
  if (target === undefined && Object.keys(result).length === 0) return undefined;
  Object.freeze(result);
  return here?.order ? arrange(result as JsonList, here.value, here.order) : result;
}

type Groups = [PathSegment, Placement[]][];

// Listing the keys of a large map costs as much as copying it, and typing leaves them as they are.
const keysOfCopies = /* @__PURE__ */ new WeakMap<JsonMap, string[]>();

function overlayMap(target: Field, groups: Groups, depth: number): JsonMap {
  const source = isMap(target) ? target : {};
  const keys = keysOfCopies.get(source) ?? Object.keys(source);
  // Without a prototype to consult for each key, a large map is copied in a third of the time of a spread.
  const map = Object.create(null) as Record<string, Json>;
  for (const key of keys) map[key] = source[key] as Json;
  keysOfCopies.set(map, keys);
  for (const [key, group] of groups as [string, Placement[]][]) {
    const value = overlay(map[key] ?? undefined, group, depth + 1);
    if (value === undefined || !(key in map)) keysOfCopies.delete(map);
    if (value === undefined) Reflect.deleteProperty(map, key);
    else map[key] = value;
  }
  return Object.setPrototypeOf(map, Object.prototype) as JsonMap;
}

function overlayList(target: Field, groups: Groups, depth: number): JsonList {
  const source = isList(target) ? target : [];
  const items: Field[] = [...source];
  for (const [segment, group] of groups as [Exclude<PathSegment, string>, Placement[]][]) {
    const index = indexOfItem(source, segment);
    const item = overlay(source[index] ?? undefined, group, depth + 1);
    if (index in source) items[index] = item;
    else items.push(isMap(item) ? Object.freeze({ ...(segment as object), ...item }) : item);
  }
  return items.filter((item) => item !== undefined);
}
