/** Any value that JSON can carry. */
export type Json = null | boolean | number | string | JsonList | JsonMap;

/** A JSON array. */
export type JsonList = readonly Json[];

/** A JSON object. */
export interface JsonMap {
  readonly [key: string]: Json;
}

/** A field's value, or `undefined` where it is absent. */
export type Field = Json | undefined;

/** `T` with every property and array read-only, at every depth. */
export type DeepReadonly<T> = T extends readonly (infer Item)[]
  ? readonly DeepReadonly<Item>[]
  : T extends object
    ? { readonly [K in keyof T]: DeepReadonly<T[K]> }
    : T;

/** The deepest nesting accepted from a server or a caller. It keeps every recursive walk off the stack limit. */
export const MAX_DEPTH = 256;

/** True for a JSON array. */
export const isList = Array.isArray as (value: unknown) => value is JsonList;

/** True for a JSON array or object. */
export function isNode(value: unknown): value is JsonList | JsonMap {
  return typeof value === 'object' && value !== null;
}

/** True for a JSON object. */
export function isMap(value: unknown): value is JsonMap {
  return isNode(value) && !isList(value);
}

/** Reads an own member, so that `constructor` and `__proto__` are keys like any other. */
export function member(value: unknown, key: string): Json | undefined {
  return isMap(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** A member that should be text, or '' when it is not. */
export function textOf(value: unknown, key: string): string {
  const text = member(value, key);
  return typeof text === 'string' ? text : '';
}

/** Writes an own member. Plain assignment to `__proto__` would replace the prototype. */
export function setMember(map: Record<string, Json>, key: string, value: Json): void {
  if (key === '__proto__') {
    Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
  } else {
    map[key] = value;
  }
}

/** True when maps and lists nest more than `levels` deep. */
export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (!isNode(value)) return false;
  if (levels === 0) return true;
  if (isList(value)) {
    for (const item of value) if (nestsDeeperThan(item, levels - 1)) return true;
    return false;
  }
  for (const key in value) {
    // Most members are scalars, and are not worth a call.
    const inner = value[key];
    if (typeof inner === 'object' && nestsDeeperThan(inner, levels - 1)) return true;
  }
  return false;
}
