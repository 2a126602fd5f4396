// What a request's body means, worked out without the product's help.
import { isDeepStrictEqual } from 'node:util';

const isMap = (value): boolean => typeof value === 'object' && value !== null && !Array.isArray(value);

const keysOf = (pointer: string): string[] =>
  pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/'));

/** A gateway takes the merge patch beside its preconditions. */
const mergePatchIn = (body) => ('uid' in body ? body.patch : body);

/** The UID that a body names. */
export function uidIn(body): string {
  if (Array.isArray(body)) return body.find(({ path }) => path === '/metadata/uid')?.value;
  return body.uid ?? body.metadata?.uid;
}

/** The object as a body would leave it, whatever its preconditions say. */
export function patched(object, body) {
  if (!Array.isArray(body)) return merged(object, mergePatchIn(body));
  const writes = body.filter(({ op }) => op !== 'test');
  return writes.reduce((next, { path, value }) => put(next, keysOf(path), value), object);
}

/** True when a JSON Patch's tests pass. To the API server, `null` stands for absence. */
export function passesTests(object, operations: readonly any[]): boolean {
  const at = (pointer: string) => keysOf(pointer).reduce((parent, key) => parent?.[key], object) ?? null;
  return operations.every(({ op, path, value }) => op !== 'test' || isDeepStrictEqual(at(path), value));
}

/** The JSON Pointers that a body writes to. */
export function targetsOf(body): string[] {
  if (!Array.isArray(body)) return pointersIn(mergePatchIn(body), '');
  // JSON Patch must create an absent map whole, under a test that it is absent.
  const creates = (path) => body.some((op) => op.path === path && op.value === null);
  return body.filter(({ op, path }) => op !== 'test' && !creates(path)).map(({ path }) => path);
}

function merged(target, patch) {
  if (!isMap(patch)) return patch;
  const result = isMap(target) ? { ...target } : {};
  for (const key in patch) {
    if (patch[key] === null) delete result[key];
    else result[key] = merged(result[key], patch[key]);
  }
  return result;
}

function put(parent, [key, ...rest]: string[], value) {
  if (key === undefined) return value;
  const { [key]: old, ...others } = parent;
  const next = put(old, rest, value);
  return next === undefined ? others : { ...others, [key]: next };
}

function pointersIn(patch, above: string): string[] {
  if (!isMap(patch)) return [above];
  return Object.keys(patch).flatMap((key) => pointersIn(patch[key], `${above}/${key.replace('/', '~1')}`));
}
