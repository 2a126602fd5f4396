import { equal } from '../json/equal.js';
import { type ItemKeys, keepsOrder } from '../json/keyed-list.js';
import type { Path, PathSegment } from '../json/path.js';
import type { Field } from '../json/value.js';

/** Something that a person can change: the value at a path, or the order of the list there. */
export interface Place {
  /** Items of keyed lists are named by their keys, never by position. */
  readonly path: Path;
  /** The list's keys, when only its order is meant. What its items hold are places of their own. */
  readonly order?: ItemKeys | undefined;
}

/** Compares two values in the respect that a place is about. */
export function agree({ order }: Place, a: Field, b: Field): boolean {
  return order ? keepsOrder(a, b, order) : equal(a, b);
}

/** Tells places apart, for use in a Map. */
export function placeId({ path, order }: Place): string {
  return JSON.stringify([path, !order]);
}

/** True for the path of a list item. */
export function isItem(path: Path): boolean {
  return typeof path.at(-1) === 'object';
}

/** A set of places, arranged by path so that a question about one does not search them all. */
export interface PlaceTree {
  value: boolean;
  order: boolean;
  /** By the ids that `partsOf` gives. */
  readonly parts: Map<string, PlaceTree>;
}

/** The tree of these places, from `depth` segments along their paths. No places give no tree. */
export function treeOf(places: readonly Place[], depth = 0): PlaceTree | undefined {
  const branch = (): PlaceTree => ({ value: false, order: false, parts: new Map() });
  const root = branch();
  for (const { path, order } of places) {
    let node = root;
    for (const id of path.slice(depth).map(idOfSegment)) {
      const next = node.parts.get(id) ?? branch();
      node.parts.set(id, next);
      node = next;
    }
    node[order ? 'order' : 'value'] = true;
  }
  return places.length > 0 ? root : undefined;
}

/** True when the tree has this place, or a value that contains it. */
export function covers(tree: PlaceTree | undefined, place: Place): boolean {
  const node = descend(tree, place.path);
  return node !== undefined && (node.value || (node.order && place.order !== undefined));
}

/** True when the tree covers this place, or has one inside it. */
export function touches(tree: PlaceTree | undefined, place: Place): boolean {
  return place.order ? covers(tree, place) : descend(tree, place.path) !== undefined;
}

/** The node at a path, or the first value on the way there. */
function descend(tree: PlaceTree | undefined, path: Path): PlaceTree | undefined {
  return path.reduce((node, segment) => (node?.value ? node : node?.parts.get(idOfSegment(segment))), tree);
}

function idOfSegment(segment: PathSegment): string {
  return typeof segment === 'object' ? JSON.stringify(Object.values(segment)) : String(segment);
}
