const lengthOf = (value) => value?.length ?? 0;
const scanned = (text, [, from = 0], at) => (at < 0 ? text.length : at) - from;

/** The built-ins whose cost depends on their input, and how many characters or items a call goes through. */
const COSTS: [any, PropertyKey, (self: any, given: any[], result: any) => number][] = [
  [JSON, 'parse', (_, [text]) => lengthOf(text)],
  [JSON, 'stringify', (_, __, text) => lengthOf(text)],
  [Object, 'keys', (_, __, keys) => keys.length],
  [Object, 'entries', (_, __, entries) => entries.length],
  [String.prototype, 'charCodeAt', () => 0],
  [String.prototype, 'indexOf', scanned],
  [String.prototype, 'slice', (_, __, part) => part.length],
  [String.prototype, 'split', (text) => text.length],
  [String.prototype, 'includes', (text) => text.length],
  [String.prototype, 'replaceAll', (text) => text.length],
  [Array.prototype, 'includes', (list) => list.length],
  [Array.prototype, 'find', (list) => list.length],
  [Array.prototype, 'some', (list) => list.length],
  [Array.prototype, 'filter', (list) => list.length],
  [Array.prototype, 'map', (list) => list.length],
  [Array.prototype, Symbol.iterator, (list) => list.length],
  // A global search goes on from its last match, so only what it finds is new.
  [RegExp.prototype, 'exec', (pattern, [text], found) => lengthOf(pattern.global && found ? found[0] : text)],
];

/**
 * How many characters and items `run` hands to built-ins. It sees neither a bare loop nor the backtracking of a
 * regular expression: inputs of the largest size catch the first, and the lint the second.
 */
export function workOf(run: () => void): number {
  let work = 0;
  const originals = COSTS.map((entry) => entry[0][entry[1]]);
  COSTS.forEach((entry, index) => {
    entry[0][entry[1]] = function (...given) {
      let result;
      try {
        return (result = Reflect.apply(originals[index], this, given));
      } finally {
        work += 1 + entry[2](this, given, result);
      }
    };
  });
  try {
    run();
    return work;
  } finally {
    COSTS.forEach((entry, index) => (entry[0][entry[1]] = originals[index]));
  }
}
