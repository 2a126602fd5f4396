import type { KrmObject } from '../../api/kubernetes/object.js';
import type { Draft } from '../../draft/edit.js';
import { groupBy } from '../../draft/overlay.js';
import { writtenPaths } from '../../draft/review.js';
import { storedPath } from '../../draft/string-data.js';
import { equal } from '../../json/equal.js';
import { type Keys, readPath } from '../../json/path.js';
import { toPointer } from '../../json/pointer.js';
import { isList, isNode } from '../../json/value.js';

/** A draft as a JSON Patch that fails if the object is another one, or if an edited field has changed. */
export function guardedJsonPatch(draft: Draft): unknown[] {
  // To the API server, a test for null is a test for absence.
  const tests = testedPaths(draft).map((path) => ({
    op: 'test',
    path: toPointer(path),
    value: readPath(draft.server, path) ?? null,
  }));
  const writes = reachable(draft.server, writtenPaths(draft)).map((path) => {
    const value = readPath(draft.value, path);
    return { op: value === undefined ? 'remove' : 'add', path: toPointer(path), value };
  });
  return [...tests, ...writes];
}

/** True when every test in the JSON Patch of `sent` would pass on this object. */
export function guardsHold(sent: Draft, object: KrmObject): boolean {
  // Even a test for absence fails under a missing parent.
  return testedPaths(sent).every(
    (path) =>
      readPath(object, path.slice(0, -1)) && equal(readPath(sent.server, path), readPath(object, path)),
  );
}

/** The API server drops a request that tests a list with a null in it, and hosts refuse an empty key. */
export function canGuardFields(draft: Draft): boolean {
  return !testedPaths(draft).some((path) => path.includes('') || holdsNullItem(readPath(draft.server, path)));
}

function holdsNullItem(value: unknown): boolean {
  if (isList(value) && value.includes(null)) return true;
  return isNode(value) && Object.values(value).some(holdsNullItem);
}

function testedPaths(draft: Draft): Keys[] {
  const paths = writtenPaths(draft).flatMap((path) => [storedPath(draft.server, path) as Keys, path]);
  return reachable(draft.server, [['metadata', 'uid'], ...paths]);
}

/** JSON Patch cannot reach under an absent parent, so such a path is cut back to that parent. */
function reachable(server: KrmObject, paths: readonly Keys[]): Keys[] {
  const cut = (path: Keys): Keys =>
    path.length > 1 && readPath(server, path.slice(0, -1)) === undefined ? cut(path.slice(0, -1)) : path;
  return groupBy(paths, cut).map(([path]) => path);
}
