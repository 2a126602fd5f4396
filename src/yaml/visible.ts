import { copyJson } from '../draft/input.js';
import { equal } from '../json/equal.js';
import { overlay } from '../json/overlay.js';
import { type Path, readPath } from '../json/path.js';
import { deepFreeze } from '../json/share.js';
import type { Json, JsonMap } from '../json/value.js';

/** An object as a text shows it: without the hidden fields or nulls, and with its identity first. */
export function visiblePart(object: object, hidden: readonly Path[]): JsonMap {
  const { apiVersion, kind, metadata, ...rest } = hidden.reduce(without, object as Json) as JsonMap;
  return deepFreeze(copyJson({ apiVersion, kind, metadata, ...rest }, [])) as JsonMap;
}

/** A map that held nothing but the hidden field goes with it. */
function without(object: Json, path: Path): Json {
  if (readPath(object, path) === undefined) return object;
  const rest = overlay(object, [{ path, value: undefined }]) ?? {};
  const parent = path.slice(0, -1);
  return parent.length > 0 && equal(readPath(rest, parent), {}) ? without(rest, parent) : rest;
}
