import { equal } from './equal.js';
import { type Json, type JsonMap, isMap, member, setMember } from './value.js';

/** A JSON merge patch (RFC 7386): maps merge, `null` removes, and anything else replaces. */
export type MergePatch = JsonMap;

/** The merge patch that turns `from` into `to`. */
export function mergePatchBetween(from: Json | undefined, to: Json | undefined): Json {
  if (!isMap(from) || !isMap(to)) return to ?? null;
  const patch: Record<string, Json> = {};
  for (const key of Object.keys({ ...from, ...to })) {
    const [before, after] = [member(from, key), member(to, key)];
    if (!equal(before ?? null, after ?? null)) setMember(patch, key, mergePatchBetween(before, after));
  }
  return patch;
}

/** Applies a merge patch. Neither argument is changed. */
export function applyMergePatch(target: Json | undefined, patch: Json): Json {
  if (!isMap(patch)) return patch;
  const result: Record<string, Json> = isMap(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) Reflect.deleteProperty(result, key);
    else setMember(result, key, applyMergePatch(member(result, key), value));
  }
  return result;
}
