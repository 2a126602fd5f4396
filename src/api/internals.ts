declare const holds: unique symbol;

/**
 * A key under which a public object carries something for the library's own use. It is a registered symbol, so
 * the ESM and CommonJS builds agree on it, and no member of a user's subclass can collide with it.
 */
export type InternalKey<T> = symbol & { readonly [holds]: T };

/** The key of this name. Mark the call `@__PURE__`, so that an app that does not need it can drop it. */
export function internalKey<T>(name: string): InternalKey<T> {
  return Symbol.for(`krm-rx.${name}`) as InternalKey<T>;
}

/** Puts a value on `owner`, where copying, comparing and printing do not see it. */
export function setInternal<Owner extends object, T>(owner: Owner, key: InternalKey<T>, value: T): Owner {
  return Object.defineProperty(owner, key, { value, configurable: true });
}

/** What `owner` carries under a key. Anything may be passed, so this also checks a caller's argument. */
export function getInternal<T>(owner: unknown, key: InternalKey<T>): T | undefined {
  return (owner as Partial<Record<symbol, T>> | null | undefined)?.[key];
}
