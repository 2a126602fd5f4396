import { KrmError } from './error.js';

/** What an option takes: the result of `typeof`, with arrays told apart from other objects. */
type ValueKind = 'string' | 'number' | 'boolean' | 'function' | 'object' | 'array';

/** Every key of `Options`, with the kinds of value that it takes. */
export type KnownKeys<Options> = { readonly [Key in keyof Options]-?: ValueKind | readonly ValueKind[] };

// Among shorter words, one edit often leads to another real word: `name` and `game`, `url` and `uri`.
const MIN_LENGTH_FOR_EDITS = 6;

/**
 * Throws `INVALID_ARGUMENT` for a key that is a slip for an absent known one, such as `namspace: 'shop'`, which
 * would otherwise watch every namespace. Other unknown keys pass, since callers hand over wider objects:
 * `namespaced: true` is as close to `namespace`, but holds another kind of value.
 *
 * @param what Names the object in the message, such as `the scope`.
 */
export function refuseNearMisses<Options extends object>(
  what: string,
  given: Options | undefined,
  known: NoInfer<KnownKeys<Options>>,
): void {
  const values = Object(given) as Record<string, unknown>;
  const absent = Object.entries<ValueKind | readonly ValueKind[]>(known).filter(
    ([name]) => values[name] === undefined,
  );
  for (const key of Object.keys(values).filter((key) => !Object.hasOwn(known, key))) {
    const kind = kindOf(values[key]);
    const meant = absent.find(
      ([name, kinds]) => isSlipFor(key, name) && [kinds].flat().some((k) => k === kind),
    );
    if (meant) {
      const message = `Unknown key ${JSON.stringify(key)} in ${what}. Did you mean "${meant[0]}"?`;
      throw new KrmError('INVALID_ARGUMENT', message);
    }
  }
}

function kindOf(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

function isSlipFor(key: string, name: string): boolean {
  const [typed, meant] = [lettersOf(key), lettersOf(name)];
  return typed === meant || (meant.length >= MIN_LENGTH_FOR_EDITS && oneEditApart(typed, meant));
}

function lettersOf(key: string): string {
  return key.toLowerCase().replace(/[-_. ]/g, '');
}

/** True when one letter was added, left out or replaced, or two neighbours were swapped. */
function oneEditApart(a: string, b: string): boolean {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const sameAfter = (inA: number, inB: number): boolean => a.slice(at + inA) === b.slice(at + inB);
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at] && sameAfter(2, 2);
  return sameAfter(1, 0) || sameAfter(0, 1) || sameAfter(1, 1) || swapped;
}
