import { type JsonParser, tryParse } from '../http/response.js';
import { MAX_FRAME_CHARS } from './limits.js';

// Up to the second key, as in `{"metadata":{"name":` or `{"apiVersion":"example.com/v1","kind":`.
const BEGINNING = /\{"[a-z]+":(?:\{|"[\w./-]{1,300}",)"[a-z]+":/iy;

/**
 * The item of a list that starts at `start`, if its end can be found without walking its text, which takes
 * about as long as parsing it. The guess is that the next item begins as this one does. Text that ends anywhere
 * else than at the item's end is not one JSON value, so parsing proves the guess.
 */
export function guessItem(
  text: string,
  start: number,
  parse: JsonParser,
): { readonly text: string; readonly value: unknown } | undefined {
  BEGINNING.lastIndex = start;
  const beginning = BEGINNING.exec(text)?.[0];
  const last = beginning ? text.indexOf(`},${beginning}`, start) : -1;
  if (last < 0 || last - start >= MAX_FRAME_CHARS) return undefined;
  const item = text.slice(start, last + 1);
  const value = tryParse(item, parse);
  return value === undefined ? undefined : { text: item, value };
}
