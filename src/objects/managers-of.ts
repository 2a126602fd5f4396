import { tryParse } from '../api/http/response.js';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import { checkPath } from '../draft/input.js';
import { isSecret } from '../draft/string-data.js';
import { equal } from '../json/equal.js';
import { type Path, type PathSegment, child, listAt, textAt } from '../json/path.js';
import { type Field, type Json, isMap, member } from '../json/value.js';

/** One writer, as `managedFields` records it. */
export interface FieldManager {
  /** The name that the writer gave, such as `kubectl-edit`. Any client can give any name. */
  readonly manager: string;
  /** `Apply` for server-side apply, and `Update` for every other write. */
  readonly operation: string;
  /** When it last changed any of its fields, which need not be the one asked about. A scale records none. */
  readonly time?: string;
  /** `scale` or `status`, if it wrote through one. */
  readonly subresource?: string;
}

/**
 * Who owns a field, or any part of it, latest first. That is whoever last changed it, and whoever has applied the
 * same value on the server's side. Nobody owns a removed field, nor any of an object without `managedFields`, as
 * behind a gateway or a source that omits them.
 *
 * @example
 * ```ts
 * import { type Editor, managersOf } from 'krm-rx';
 *
 * declare const editor: Editor;
 *
 * for (const { path } of editor.state.conflicts) {
 *   const [latest] = managersOf(editor.state.server, path);
 *   if (latest) console.log(`${latest.manager} changed this`, latest.time);
 * }
 * ```
 */
export function managersOf(object: Resource, path: Path): FieldManager[] {
  checkPath(path);
  const entries = listAt(object, ['metadata', 'managedFields']);
  // Server-side apply records a Secret's text under stringData, and other writes under data.
  const isValue = isSecret(object as KrmObject) && (path[0] === 'data' || path[0] === 'stringData');
  const places = isValue ? ['data', 'stringData'].map((map) => [map, ...path.slice(1)]) : [path];
  const owners = new Set(places.flatMap((place) => ownersOf(entries, object as Json, place)));
  return [...owners].map(managerIn).sort((a, b) => (b.time ?? '').localeCompare(a.time ?? ''));
}

/** Follows a path down the field sets of all entries at once. */
function ownersOf(entries: readonly Json[], object: Json, path: Path): Json[] {
  let sets = entries
    .map((entry) => ({ entry, set: member(entry, 'fieldsV1') }))
    .filter(({ set }) => isMap(set));
  let value: Field = object;
  for (const [depth, segment] of path.entries()) {
    // No parts are listed of what is owned whole, as an atomic list is.
    if (depth > 0 && sets.every(({ set }) => equal(set, {}))) break;
    const part: Field = child(value, segment);
    sets = sets
      .map(({ entry, set }) => ({ entry, set: subset(set, segment, part) }))
      .filter(({ set }) => isMap(set));
    value = part;
  }
  return sets.map(({ entry }) => entry);
}

/** A field set names a map's key as `f:name`, and a list's item as `k:{"name":"web"}`, `v:"value"` or `i:0`. */
function subset(set: Field, segment: PathSegment, item: Field): Field {
  if (typeof segment === 'string') return member(set, `f:${segment}`);
  const namesItem = (name: string): boolean => {
    if (item === undefined) return false;
    if (name.startsWith('i:')) return name === `i:${JSON.stringify(segment)}`;
    const given = tryParse(name.slice(2));
    if (name.startsWith('v:')) return equal(given, item);
    return (
      name.startsWith('k:') &&
      isMap(given) &&
      Object.keys(given).every((key) => equal(given[key], member(item, key)))
    );
  };
  return Object.entries(isMap(set) ? set : {}).find(([name]) => namesItem(name))?.[1];
}

function managerIn(entry: Json): FieldManager {
  const [manager = '', operation = '', time, subresource] = [
    'manager',
    'operation',
    'time',
    'subresource',
  ].map((key) => textAt(entry, [key]));
  return { manager, operation, ...(time && { time }), ...(subresource && { subresource }) };
}
