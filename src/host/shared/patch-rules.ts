import { MACHINERY_PATHS } from '../../api/kubernetes/machinery.js';
import { type Keys, formatPath } from '../../json/path.js';
import { type Json, type JsonMap, isMap } from '../../json/value.js';
import { refusal } from './refusal.js';

// Each path repeats its parents, so a deep and wide body would otherwise take far more memory than its size.
const MAX_PATH_SEGMENTS = 500_000;

// Paths share their keys until a policy or an audit log spells them out. One long key above many fields is
// then gigabytes of text.
const MAX_PATH_CHARS = 2 ** 25;

/** The fields that a merge patch sets or removes. An empty map counts, because it can replace a scalar. */
export function mergePatchPaths(patch: JsonMap): string[][] {
  return leafPaths([{ path: [], value: patch }]);
}

/** The fields that these values set, each value at its path. Maps are entered, and lists are not. */
export function leafPaths(writes: readonly { path: string[]; value: Json }[]): string[][] {
  const paths: string[][] = [];
  let [segments, chars] = [0, 0];
  const visit = (value: Json, path: string[]): void => {
    const keys = isMap(value) ? Object.keys(value) : [];
    for (const key of keys) {
      path.push(key);
      visit((value as JsonMap)[key] ?? null, path);
      path.pop();
    }
    if (keys.length > 0 || path.length === 0) return;
    segments += path.length;
    for (const key of path) chars += key.length;
    if (segments > MAX_PATH_SEGMENTS || chars > MAX_PATH_CHARS) {
      throw refusal(413, 'The body sets too many fields.');
    }
    paths.push(path.slice());
  };
  for (const { value, path } of writes) visit(value, [...path]);
  return paths;
}

/** True when one of the paths is the field, a parent of it or something below it. */
export function touches(paths: readonly Keys[], field: Keys): boolean {
  return paths.some((path) => field.every((key, depth) => depth >= path.length || path[depth] === key));
}

/** Throws a refusal when writing one of these paths would change machinery. */
export function checkMachinery(paths: readonly (readonly string[])[]): void {
  const touched = MACHINERY_PATHS.find((machinery) => touches(paths, machinery));
  if (!touched) return;
  throw refusal(400, `A write must not touch ${formatPath(touched)}, directly or by replacing a parent.`);
}

/** Throws a refusal unless a UID binds a write to one object. Kubernetes ignores an empty one. */
export function checkUid(uid: unknown, field: string): asserts uid is string {
  if (typeof uid === 'string' && uid !== '') return;
  throw refusal(400, `${field} must hold the UID of the object that was read.`);
}

/** Throws a refusal unless a version makes a write conditional. Kubernetes takes any zero for "none". */
export function checkResourceVersion(version: unknown, field: string): asserts version is string {
  if (typeof version === 'string' && !/^[\s+-]*0*$/.test(version.trimEnd())) return;
  throw refusal(400, `${field} must hold the version that was read. Empty and "0" are no precondition.`);
}
