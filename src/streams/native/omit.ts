import { KrmError } from '../../api/error.js';
import { IDENTITY_PATHS, MACHINERY_PATHS } from '../../api/kubernetes/machinery.js';
import { type Keys, startsWith } from '../../json/path.js';
import { deepFreeze } from '../../json/share.js';
import { type Json, type JsonMap, isList, member, setMember } from '../../json/value.js';

/**
 * For `omit`: `metadata.managedFields`, and the annotation in which `kubectl apply` keeps the file that it
 * applied last. They are often a large part of an object, and few pages show either.
 *
 * @example
 * ```ts
 * import { LiveResourceStore, machineryPaths, nativeSource } from 'krm-rx';
 *
 * const scope = { version: 'v1', resource: 'pods' };
 * const pods = new LiveResourceStore(nativeSource({ proxy: '/k8s', scope, omit: machineryPaths }));
 *
 * // Or with paths of your own.
 * const omit = [...machineryPaths, ['status', 'images']];
 * const nodes = nativeSource({ proxy: '/k8s', scope: { version: 'v1', resource: 'nodes' }, omit });
 * ```
 */
export const machineryPaths: readonly (readonly string[])[] = /* @__PURE__ */ deepFreeze(MACHINERY_PATHS);

/** The paths of an `omit` option, as a copy that the caller cannot change. Throws for one that must stay. */
export function checkOmit(omit: unknown = []): readonly Keys[] {
  const refuse = (problem: string): never => {
    throw new KrmError('INVALID_ARGUMENT', `omit ${problem}.`);
  };
  if (!isList(omit) || !omit.every(isList)) {
    return refuse("takes a list of paths, such as [['metadata', 'managedFields']]");
  }
  return omit.map((path) => {
    // A save replaces a list whole, so it would remove what the editor never saw.
    if (!path.every((key) => typeof key === 'string'))
      return refuse('takes only keys: it cannot reach into a list');
    const needed = IDENTITY_PATHS.find((field) => startsWith(field, path));
    return needed ? refuse(`cannot drop ${needed.join('.')}, which identifies an object`) : [...path];
  });
}

/**
 * A value without what lies at these paths. An emptied parent stays: a save that found `annotations` absent
 * would set the whole map, over the annotation that was omitted.
 */
export function without<T>(value: T, paths: readonly Keys[]): T {
  let rest = value as Json;
  for (const path of paths) rest = withoutPath(rest, path, 0);
  return rest as T;
}

function withoutPath(value: Json, path: Keys, level: number): Json {
  const key = path[level] as string;
  const inner = member(value, key);
  if (inner === undefined) return value;
  if (level === path.length - 1) return withoutKey(value as JsonMap, key);
  const rest = withoutPath(inner, path, level + 1);
  return rest === inner ? value : { ...(value as JsonMap), [key]: rest };
}

/** A copy, since `delete` turns a map into a hash table of several times the size. */
function withoutKey(map: JsonMap, omitted: string): JsonMap {
  const rest = {};
  for (const key in map) if (key !== omitted) setMember(rest, key, map[key] as Json);
  return rest;
}
