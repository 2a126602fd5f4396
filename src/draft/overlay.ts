import { type PathSegment, indexOfItem } from '../json/path.js';
import { type Field, type Json, type JsonList, type JsonMap, isList, isMap } from '../json/value.js';
import type { Edit } from './edit.js';

/** A value to put at a path. `undefined` removes what is there. */
export type Placement = Pick<Edit, 'path' | 'value' | 'order'>;

/**
 * `target` with values put in place, copying each map or list on the way once. `target` is what lies `depth`
 * segments along their paths. Missing parents are created, except for a removal.
 */
export function overlay(target: Field, placements: readonly Placement[], depth = 0): Field {
  const here = placements.find(({ path }) => path.length === depth);
  if (here && !here.order) return here.value;
  const below = groupBy(
    placements.filter((placement) => placement !== here),
    ({ path }) => path[depth] as PathSegment,
  );
  if (below.length === 0 && !here) return target;

  const result =
    typeof below[0]?.[0] === 'string' ? overlayMap(target, below, depth) : overlayList(target, below, depth);
  if (target === undefined && Object.keys(result).length === 0) return undefined;
  return here?.order ? here.order.arrange(result as JsonList, here.value) : result;
}

/** The same edits with their bases as values: overlaid on the server, they give what the person saw. */
export function basesOf(edits: readonly Edit[]): Placement[] {
  return edits.map((edit) => ({ ...edit, value: edit.base }));
}

/** Groups items by a JSON key, in order of first appearance. */
export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): [Key, Item[]][] {
  const groups = new Map<string, [Key, Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const id = JSON.stringify(key);
    const group = groups.get(id) ?? [key, []];
    groups.set(id, group);
    group[1].push(item);
  }
  return [...groups.values()];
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

function overlayList(target: Field, groups: Groups, depth: number): Json[] {
  const list = isList(target) ? [...target] : [];
  for (const [segment, group] of groups as [Exclude<PathSegment, string>, Placement[]][]) {
    const index = indexOfItem(list, segment);
    const item = overlay(list[index] ?? undefined, group, depth + 1);
    if (index >= 0) list.splice(index, 1, ...(item === undefined ? [] : [item]));
    else if (item !== undefined) list.push(isMap(item) ? { ...(segment as object), ...item } : item);
  }
  return list;
}
