import { KrmError } from '../../api/error.js';
import type { KrmObject } from '../../api/kubernetes/object.js';

/** Objects by key. An object may have any number of keys. */
export class Groups {
  readonly #keysOf: (object: KrmObject) => unknown;
  readonly #byKey = new Map<string, Map<string, KrmObject>>();
  readonly #keysByUid = new Map<string, readonly string[]>();

  constructor(keysOf: (object: KrmObject) => unknown) {
    this.#keysOf = keysOf;
  }

  get(key: string): Iterable<KrmObject> {
    return this.#byKey.get(key)?.values() ?? [];
  }

  /** Takes an object's new state, or `undefined` if it is gone, and tells `onChange` what each group has of it. */
  set(
    uid: string,
    object: KrmObject | undefined,
    onChange: (key: string, object: KrmObject | undefined) => void,
  ): void {
    const keys = new Set(object ? checkKeys(this.#keysOf(object)) : []);
    for (const key of this.#keysByUid.get(uid) ?? []) {
      if (keys.has(key)) continue;
      const group = this.#byKey.get(key);
      group?.delete(uid);
      if (group?.size === 0) this.#byKey.delete(key);
      onChange(key, undefined);
    }
    for (const key of keys) {
      const group = this.#byKey.get(key) ?? new Map<string, KrmObject>();
      this.#byKey.set(key, group.set(uid, object as KrmObject));
      onChange(key, object);
    }
    if (keys.size > 0) this.#keysByUid.set(uid, [...keys]);
    else this.#keysByUid.delete(uid);
  }
}

function checkKeys(given: unknown): string[] {
  const keys = (Array.isArray(given) ? given : [given]).filter((key) => key !== undefined && key !== null);
  if (keys.every((key) => typeof key === 'string')) return keys;
  throw new KrmError('INVALID_ARGUMENT', 'keysOf must give text, nothing, or a list of those.');
}
