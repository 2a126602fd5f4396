import { equal } from '../../json/equal.js';
import { type Json, isMap, member } from '../../json/value.js';
import { parseBody } from '../shared/body.js';
import { checkMachinery, checkResourceVersion, checkUid, mergePatchPaths } from '../shared/patch-rules.js';
import { refusal } from '../shared/refusal.js';

/**
 * The proxy's check of a merge patch, for a host that has a proxy of its own. It throws a `KrmError` unless the
 * patch is conditional on a UID and a version, and leaves machinery alone.
 *
 * @param body - The request's body as it came. Forward the same text, not a parsed copy.
 * @returns The paths that the patch writes.
 *
 * @example
 * ```ts
 * import { validateNativeMergePatch } from 'krm-rx/host';
 *
 * const body = '{"metadata":{"uid":"7c1e","resourceVersion":"412"},"data":{"colour":"green"}}';
 * console.log(validateNativeMergePatch(body)); // [['data', 'colour']]
 * ```
 */
export function validateNativeMergePatch(body: string | Uint8Array): readonly (readonly string[])[] {
  return checkMergePatch(parseBody(body));
}

/** `validateNativeMergePatch` for a body that has been parsed strictly. */
export function checkMergePatch(patch: Json): string[][] {
  if (!isMap(patch)) throw refusal(400, 'A merge patch must be a JSON object.');
  const metadata = member(patch, 'metadata');
  checkUid(member(metadata, 'uid'), 'metadata.uid');
  checkResourceVersion(member(metadata, 'resourceVersion'), 'metadata.resourceVersion');
  // Merging {} into the annotations changes none of them.
  const inert = [
    'uid',
    'resourceVersion',
    ...(equal(member(metadata, 'annotations'), {}) ? ['annotations'] : []),
  ];
  const paths = mergePatchPaths(patch).filter(
    ([root, key = '']) => root !== 'metadata' || !inert.includes(key),
  );
  checkMachinery(paths);
  return paths;
}
