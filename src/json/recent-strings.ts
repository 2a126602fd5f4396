const SLOTS = 512;

// V8 keeps one copy of each shorter string that it parses. A longer one is rarely repeated, and would stay here.
const MIN_LENGTH = 11;
const MAX_LENGTH = 128;

/**
 * Remembers some of the strings that it was shown last. A Pod has the same time, address or volume name in up
 * to ten places, and parsing makes a copy for each.
 */
export class RecentStrings {
  readonly #slots = new Array<string>(SLOTS).fill('');

  /** An earlier copy of this value, if it is a string of which one is at hand. */
  copyOf(value: unknown): string | undefined {
    if (typeof value !== 'string') return undefined;
    const { length } = value;
    if (length < MIN_LENGTH || length > MAX_LENGTH) return undefined;
    // Names and times differ near their end. Two strings that meet in one slot only miss a saving.
    const slot = (length * 961 + value.charCodeAt(length - 2) * 31 + value.charCodeAt(length - 3)) % SLOTS;
    const earlier = this.#slots[slot];
    if (earlier === value) return earlier;
    this.#slots[slot] = value;
    return undefined;
  }
}
