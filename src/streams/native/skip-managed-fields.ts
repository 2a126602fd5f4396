import { type JsonParser, tryParse } from '../../api/http/response.js';
import { type Keys, startsWith } from '../../json/path.js';
import { member } from '../../json/value.js';

const MANAGED_FIELDS: Keys = ['metadata', 'managedFields'];
const OPENING = '"managedFields":[';

// JSON has only one way to write this character, so a search of the text tells whether any value holds it.
const MARK = '\0';
const MARK_AS_JSON = '\\u0000';

/**
 * The parser for texts that hold an object at `objectPath`. Where `managedFields` is omitted, it saves the time
 * of parsing that field, and may leave a mark as its value, for the caller to drop with the other paths.
 */
export function parserOmitting(omit: readonly Keys[], objectPath: Keys): JsonParser {
  if (!omit.some((path) => startsWith(MANAGED_FIELDS, path))) return JSON.parse;
  const path = [...objectPath, ...MANAGED_FIELDS];
  return (text) => parseAround(text, path) ?? (JSON.parse(text) as unknown);
}

/**
 * Guesses that the field is the first of its name and ends at the next `]`, with no `[` on the way, and puts the
 * mark in its place. Parsing then proves the guess, or the result is `undefined`:
 *
 * - A `]` inside a string leaves an odd number of quotes behind it, which is not JSON.
 * - Another field of this name, as in a template, puts the mark somewhere else than at `path`.
 */
function parseAround(text: string, path: Keys): unknown {
  const start = text.indexOf(OPENING);
  const end = start < 0 ? -1 : text.indexOf(']', start);
  if (end < 0 || text.slice(start + OPENING.length, end).includes('[')) return undefined;
  const before = text.slice(0, start);
  const after = text.slice(end + 1);
  if (before.includes(MARK_AS_JSON) || after.includes(MARK_AS_JSON)) return undefined;
  const value = tryParse(`${before}"managedFields":"${MARK_AS_JSON}"${after}`);
  return path.reduce(member, value) === MARK ? value : undefined;
}
