import { equal } from '../json/equal.js';
import type { Path } from '../json/path.js';
import type { Field } from '../json/value.js';

/** The maps in which people choose the keys, and an entry without text is an entry all the same. */
const TEXT_MAPS: readonly unknown[] = ['data', 'stringData', 'labels', 'annotations'];

/** What to write for an input's value. One that is left empty adds nothing that the server lacks. */
export function unlessBlank(value: Field, stored: Field): Field {
  const blank = value === '' || equal(value, []) || (isPlainMap(value) && equal(value, {}));
  return value === null || (blank && stored === undefined) ? undefined : value;
}

/** True for the path of a map whose keys people choose. */
export function isTextMap(path: Path): boolean {
  return TEXT_MAPS.includes(path.at(-1));
}

/**
 * Tells an input's own field from an entry that the app added, as with an Add button. Clearing the input takes
 * back a field that typing brought into being. An entry stays, or its row would vanish under the caret.
 */
export class AddedEntry {
  #path: Path = [];
  #isEntry: boolean | undefined;

  /** Asked before each write: whether `''` is to be written, though the server lacks the field. */
  keepsBlank(path: Path, current: Field): boolean {
    if (!equal(path, this.#path)) this.#isEntry = undefined;
    this.#path = path;
    this.#isEntry =
      current !== undefined && (current === '' || (this.#isEntry ?? isTextMap(path.slice(0, -1))));
    return this.#isEntry;
  }
}

/** A Date and the like are left whole, for the editor to refuse. */
export function isPlainMap(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}
