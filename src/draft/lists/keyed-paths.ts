import type { KrmObject } from '../../api/kubernetes/object.js';
import { type ItemKeys, isKeyed } from '../../json/keyed-list.js';
import { type ItemSelector, type Path, child, readPath } from '../../json/path.js';
import { type Field, type Json, isMap, member } from '../../json/value.js';
import { type Place, isItem } from '../place.js';
import type { EditPolicy } from '../policy/policy.js';

/** What decides which lists have keys: a policy, and the object whose kind it is asked about. A draft fits. */
export interface Kind {
  readonly policy: EditPolicy;
  readonly server: KrmObject;
}

/** The keys of the list at a path. A list that is one value has none. */
export function listKeysAt({ policy, server }: Kind, path: Path): ItemKeys {
  const keys = policy.listKeys?.(path, server) ?? [];
  // Ids are made both from keys and from selectors, so the keys take the order that a selector gives them.
  return Object.keys(selectorOf(undefined, keys));
}

/** The selector that names an item by all of its keys. */
export function selectorOf(item: Field, keys: ItemKeys): ItemSelector {
  return Object.freeze(Object.fromEntries(keys.map((key) => [key, member(item, key)]))) as ItemSelector;
}

/** A path with each keyed item named as edits name it, by all of its keys. An index counts in `mine`. */
export function keyedPath(draft: Kind & { readonly mine: KrmObject }, path: Path): Path {
  return path.reduce<Path>((parent, segment) => {
    if (typeof segment === 'string') return [...parent, segment];
    const keys = listKeysAt(draft, parent);
    const list = readPath(draft.mine, parent);
    const item = child(list, segment) ?? readPath(draft.server, [...parent, segment]);
    const keyed = item !== undefined && isKeyed(list ?? [], keys) && isKeyed([item], keys);
    return [...parent, keyed ? selectorOf(item, keys) : segment];
  }, []);
}

/** The first point on the way to a place where `object` has no item, no usable keys or another type. */
export function missingAncestor(kind: Kind, object: KrmObject, { path, order }: Place): Path | undefined {
  let parent: Field = object as Json;
  // The order of a list needs that list itself, as an item of it would.
  for (const [depth, segment] of (order ? [...path, 0] : path).entries()) {
    const above = path.slice(0, depth);
    const fits =
      typeof segment === 'string' ? isMap(parent ?? {}) : isKeyed(parent ?? [], listKeysAt(kind, above));
    if (!fits || (parent === undefined && isItem(above))) return above;
    parent = child(parent, segment);
  }
  return undefined;
}
