import type { KrmObject } from '../../api/kubernetes/object.js';
import { storedPath } from '../../draft/string-data.js';
import { equal } from '../../json/equal.js';
import { type Keys, readPath } from '../../json/path.js';
import { toPointer } from '../../json/pointer.js';
import { type Json, isList, isNode } from '../../json/value.js';
import type { PatchOperation } from '../../streams/writes.js';
import type { Write } from './write.js';

/** A write as a JSON Patch that fails if the object is another one, or if an edited field has changed. */
export function guardedJsonPatch(
  write: Write,
  toSend: (stored: Json | undefined, written: Json) => Json,
): PatchOperation[] {
  // To the API server, a test for null is a test for absence.
  const tests = testedPaths(write).map((path): PatchOperation => ({
    op: 'test',
    path: toPointer(path),
    value: readPath(write.server, path) ?? null,
  }));
  const writes = reachable(write.server, write.paths).map((path): PatchOperation => {
    const value = readPath(write.value, path);
    if (value === undefined) return { op: 'remove', path: toPointer(path), value };
    return { op: 'add', path: toPointer(path), value: toSend(readPath(write.server, path), value) };
  });
  return [...tests, ...writes];
}

/** True when every test in the JSON Patch of `sent` would pass on this object. */
export function guardsHold(sent: Write, object: KrmObject): boolean {
  // Even a test for absence fails under a missing parent.
  return testedPaths(sent).every(
    (path) =>
      readPath(object, path.slice(0, -1)) && equal(readPath(sent.server, path), readPath(object, path)),
  );
}

/** The API server drops a request that tests a list with a null in it, and hosts refuse an empty key. */
export function canGuardFields(write: Write): boolean {
  return !testedPaths(write).some((path) => path.includes('') || holdsNullItem(readPath(write.server, path)));
}

function holdsNullItem(value: unknown): boolean {
  if (isList(value) && value.includes(null)) return true;
  return isNode(value) && Object.values(value).some(holdsNullItem);
}

function testedPaths(write: Write): Keys[] {
  const paths = write.paths.flatMap((path) => [storedPath(write.server, path) as Keys, path]);
  return reachable(write.server, [['metadata', 'uid'], ...paths]);
}

/** JSON Patch cannot reach under an absent parent, so such a path is cut back to that parent. */
function reachable(server: KrmObject, paths: readonly Keys[]): Keys[] {
  const cut = (path: Keys): Keys =>
    path.length > 1 && readPath(server, path.slice(0, -1)) === undefined ? cut(path.slice(0, -1)) : path;
  return [...new Map(paths.map(cut).map((path) => [toPointer(path), path])).values()];
}
