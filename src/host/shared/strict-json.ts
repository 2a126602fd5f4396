import { type Json, MAX_DEPTH, isList, isNode } from '../../json/value.js';
import { type Span, parseWithExactKeys } from './exact-keys.js';
import { refusal } from './refusal.js';

const LONE_SURROGATE = /\p{Cs}/u;

/**
 * Parses a request body that Kubernetes will parse again, and refuses what the two could read differently.
 * Of two equal keys the last wins there, so a second `metadata` would drop the first one's precondition.
 */
export function parseStrictJson(text: string): Json {
  const { written, escaped } = scanKeys(text);
  const value = parseWithExactKeys(text, escaped);
  if (value === undefined) throw refusal(400, 'The body is not valid JSON.');
  // The parser keeps one of two equal keys, so a duplicate shows as a key that is missing.
  if (countDistinctKeys(value) < written) throw refusal(400, 'The body has a duplicate key in one object.');
  return value;
}

/** A key as Kubernetes reads it, which is with U+FFFD for every lone surrogate. */
export function keyAsRead(key: string): string {
  return key.replace(/\p{Cs}/gu, '\uFFFD');
}

/**
 * Counts the keys by their colons, finds those that hold an escape, and refuses deep nesting before any value is
 * built. Syntax is left to the parser.
 */
function scanKeys(text: string): { written: number; escaped: Span[] } {
  const escaped: Span[] = [];
  let [written, depth] = [0, 0];
  // The last string that no colon has followed yet.
  let [start, end] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') {
      start = at;
      at = endOfString(text, at);
      end = at + 1;
    } else if (char === ':') {
      written++;
      if (text.slice(start, end).includes('\\')) escaped.push({ start, end });
      start = end;
    } else if (char === '}' || char === ']') {
      depth--;
    } else if ((char === '{' || char === '[') && ++depth > MAX_DEPTH) {
      throw refusal(400, `The body is nested deeper than ${MAX_DEPTH} levels.`);
    }
  }
  return { written, escaped };
}

/** The index of the quote that closes a string, or the text's length. An odd run of backslashes escapes a quote. */
function endOfString(text: string, start: number): number {
  for (let quote = start; (quote = text.indexOf('"', quote + 1)) >= 0;) {
    let backslashes = 0;
    while (text[quote - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return text.length;
}

/** How many keys all the maps in a value have, as Kubernetes reads them. */
function countDistinctKeys(value: Json | undefined): number {
  if (!isNode(value)) return 0;
  if (isList(value)) return value.reduce<number>((count, item) => count + countDistinctKeys(item), 0);
  const keys = Object.keys(value);
  const own = keys.some((key) => LONE_SURROGATE.test(key)) ? new Set(keys.map(keyAsRead)).size : keys.length;
  return keys.reduce((count, key) => count + countDistinctKeys(value[key]), own);
}
