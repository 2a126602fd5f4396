import { MACHINERY_PATHS } from '../../api/kubernetes/machinery.js';
import { formatPath, overlaps } from '../../json/path.js';
import { type Json, type JsonMap, isMap } from '../../json/value.js';
import { refusal } from './refusal.js';

// Each path repeats its parents, so a deep and wide body would otherwise take far more memory than its size.
const MAX_PATH_SEGMENTS = 500_000;

/** The fields that a merge patch sets or removes. An empty map counts, because it can replace a scalar. */
export function mergePatchPaths(patch: JsonMap): string[][] {
  return leafPaths([{ path: [], value: patch }]);
}

/** The fields that these values set, each value at its path. Maps are entered, and lists are not. */
export function leafPaths(writes: readonly { path: string[]; value: Json }[]): string[][] {
  const paths: string[][] = [];
  let segments = 0;
  const visit = (value: Json, path: string[]): void => {
    const entries = isMap(value) ? Object.entries(value) : [];
    for (const [key, inner] of entries) visit(inner, [...path, key]);
    if (entries.length > 0 || path.length === 0) return;
    if ((segments += path.length) > MAX_PATH_SEGMENTS) throw refusal(413, 'The body sets too many fields.');
    paths.push(path);
  };
  for (const { value, path } of writes) visit(value, path);
  return paths;
}

/** Throws a refusal when writing one of these paths would change machinery. */
export function checkMachinery(paths: readonly (readonly string[])[]): void {
  const touched = MACHINERY_PATHS.find((machinery) => paths.some((path) => overlaps(path, machinery)));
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
  if (typeof version === 'string' && !/^[\s+-]*0*\s*$/.test(version)) return;
  throw refusal(400, `${field} must hold the version that was read. Empty and "0" are no precondition.`);
}
