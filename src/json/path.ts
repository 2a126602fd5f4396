import { equal } from './equal.js';
import { indexedPosition } from './keyed-list.js';
import { type Json, type JsonList, isList, member } from './value.js';

/** Selects the list item that has these values, such as `{ name: 'web' }`. */
export type ItemSelector = Readonly<Record<string, string | number | boolean>>;

/** A map key, a list index or an item selector. */
export type PathSegment = string | number | ItemSelector;

/** The way from an object's root to one of its fields. Keys need no escaping. */
export type Path = readonly PathSegment[];

/** A path of plain keys. A list index is text in it, as in a JSON Pointer. */
export type Keys = readonly string[];

/** The position that an index or a selector names in a list. It is -1 when a selector matches nothing. */
export function indexOfItem(list: JsonList, segment: number | ItemSelector): number {
  if (typeof segment === 'number') return segment;
  const wanted = Object.entries(segment);
  return (
    indexedPosition(list, segment) ??
    list.findIndex((item) => wanted.every(([key, value]) => member(item, key) === value))
  );
}

/** One step down. Kubernetes does not tell `null` from absent, so both give `undefined`. */
export function child(parent: unknown, segment: PathSegment): Json | undefined {
  if (typeof segment === 'string') return member(parent, segment) ?? undefined;
  return isList(parent) ? (parent[indexOfItem(parent, segment)] ?? undefined) : undefined;
}

/**
 * The value at a path, or `undefined` where there is none. A `null` counts as none.
 *
 * @example
 * ```ts
 * import { readPath } from 'krm-rx';
 *
 * const pod = { spec: { containers: [{ name: 'web', image: 'nginx' }] } };
 * readPath(pod, ['spec', 'containers', { name: 'web' }, 'image']); // 'nginx'
 * ```
 */
export function readPath(root: unknown, path: Path): Json | undefined {
  return path.reduce<Json | undefined>(child, root as Json);
}

/** The text at a path, unless it is absent, empty or no string. */
export function textAt(root: unknown, path: Path): string | undefined {
  const text = readPath(root, path);
  return typeof text === 'string' && text ? text : undefined;
}

/** The items of the list at a path. Anything but a list has none. */
export function listAt(root: unknown, path: Path): JsonList {
  const list = readPath(root, path);
  return isList(list) ? list : [];
}

/** True when `path` is `prefix` or lies below it. */
export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && overlaps(path, prefix);
}

/** True when one path is the other or lies below it. */
export function overlaps(a: Path, b: Path): boolean {
  // A keystroke asks this of every edit in the draft. Siblings differ at their ends, so the loop starts there.
  for (let index = Math.min(a.length, b.length) - 1; index >= 0; index--) {
    const segment = a[index];
    if (typeof segment === 'object' ? !equal(segment, b[index]) : segment !== b[index]) return false;
  }
  return true;
}

/** A path up to its first list. A merge patch cannot reach into a list, so this is what it writes. */
export function upToList(path: Path): readonly string[] {
  const end = path.findIndex((segment) => typeof segment !== 'string');
  return (end < 0 ? path : path.slice(0, end)) as readonly string[];
}

/**
 * A path as people read it: `spec.containers[name="web"].image`, `data["app.conf"]`.
 *
 * @example
 * ```ts
 * import { formatPath } from 'krm-rx';
 *
 * formatPath(['spec', 'containers', { name: 'web' }, 'image']); // spec.containers[name="web"].image
 * ```
 */
export function formatPath(path: Path): string {
  return path.map(formatSegment).join('').replace(/^\./, '');
}

function formatSegment(segment: PathSegment): string {
  if (typeof segment === 'string' && /^[\w-]+$/.test(segment)) return `.${segment}`;
  if (typeof segment !== 'object') return `[${JSON.stringify(segment)}]`;
  const keys = Object.entries(segment).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  return `[${keys.join()}]`;
}
