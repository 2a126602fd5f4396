import { equal } from '../json/equal.js';
import { groupBy } from '../json/group-by.js';
import { overlay } from '../json/overlay.js';
import { type Path, readPath } from '../json/path.js';
import { deepFreeze } from '../json/share.js';
import type { JsonMap } from '../json/value.js';

const IDENTITY_KEYS = ['apiVersion', 'kind', 'metadata'];

/** An object as a text shows it: without the hidden fields, and with its identity first. */
export function visiblePart(object: JsonMap, hidden: readonly Path[]): JsonMap {
  const rest = without(object, hidden);
  const identity = IDENTITY_KEYS.filter((key) => key in rest).map((key) => [key, rest[key]] as const);
  return deepFreeze({ ...Object.fromEntries(identity), ...rest }) as JsonMap;
}

/** An object without some fields. A map that held nothing else goes with them. */
export function without(object: JsonMap, paths: readonly Path[]): JsonMap {
  const present = paths.filter((path) => path.length > 0 && readPath(object, path) !== undefined);
  if (present.length === 0) return object;
  const rest = overlay(
    deepFreeze(object),
    present.map((path) => ({ path, value: undefined })),
  ) as JsonMap;
  const parents = groupBy(present, (path) => path.slice(0, -1)).map(([parent]) => parent);
  return without(
    rest,
    parents.filter((parent) => equal(readPath(rest, parent), {})),
  );
}
