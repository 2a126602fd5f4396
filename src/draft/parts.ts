import { type ItemKeys, idsOf, indexOf, isKeyed } from '../json/keyed-list.js';
import { type Path, type PathSegment, child } from '../json/path.js';
import { type Field, type Json, isList, isMap, member, setMember } from '../json/value.js';
import { type Kind, listKeysAt, selectorOf } from './lists/keyed-paths.js';
import { isItem } from './place.js';

/** How two values are taken apart and put together again: maps by key, and keyed lists by item. */
export interface Parts {
  /** The parts of the server's value in its order, and then those that only the other value has. */
  readonly ids: readonly string[];
  /** Present for lists. */
  readonly keys?: ItemKeys;
  pathOf(id: string): Path;
  /** Reads the parts of any value. One of another type has none. */
  reader(value: Field): (id: string) => Field;
  /** The value that has these parts, one for each id. Where they are all the server's, it is the server's. */
  join(parts: readonly Field[]): Field;
}

/**
 * The parts of two values that are both maps, or both lists with complete, unique keys. Any others are one whole.
 * An absent server value counts as empty, but a list item comes and goes whole.
 */
export function partsOf(kind: Kind, path: Path, theirs: Field, mine: Field): Parts | undefined {
  if (theirs === undefined && isItem(path)) return undefined;
  if (isMap(mine)) return isMap(theirs ?? {}) ? mapParts(path, theirs, mine) : undefined;
  const keys = isList(mine) ? listKeysAt(kind, path) : [];
  const keyed = isKeyed(mine, keys) && isKeyed(theirs ?? [], keys);
  return keyed ? listParts(path, theirs, mine, keys) : undefined;
}

/** True for `{}` and `[]`. */
export function isEmpty(value: Field): boolean {
  return isList(value) ? value.length === 0 : isMap(value) && Object.keys(value).length === 0;
}

function mapParts(path: Path, theirs: Field, mine: object): Parts {
  const added = Object.keys(mine).filter((key) => member(theirs, key) === undefined);
  const ids = [...Object.keys(theirs ?? {}), ...added];
  return {
    ids,
    pathOf: (key) => [...path, key],
    reader: (value) => (key) => child(value, key),
    join(parts) {
      if (ids.every((key, at) => parts[at] === child(theirs, key))) return theirs;
      const map: Record<string, Json> = {};
      ids.forEach((key, at) => {
        // A null reads as absent, and stays where the server has one.
        if (parts[at] !== undefined || member(theirs, key) === null) setMember(map, key, parts[at] ?? null);
      });
      return Object.freeze(map);
    },
  };
}

function listParts(path: Path, theirs: Field, mine: Field, keys: ItemKeys): Parts {
  const ids = [...new Set([...idsOf(theirs, keys), ...idsOf(mine, keys)])];
  const reader = (value: Field): ((id: string) => Field) => {
    if (!isList(value)) return () => undefined;
    const { positions } = indexOf(value, keys);
    return (id) => value[positions.get(id) ?? -1];
  };
  const [inTheirs, inMine] = [reader(theirs), reader(mine)];
  const segmentOf = (id: string): PathSegment => selectorOf(inTheirs(id) ?? inMine(id), keys);
  return {
    ids,
    keys,
    pathOf: (id) => [...path, segmentOf(id)],
    reader,
    join: (parts) =>
      ids.every((id, at) => parts[at] === inTheirs(id))
        ? theirs
        : Object.freeze(parts.filter((item) => item !== undefined)),
  };
}
