import { tryParse } from '../../api/http/response.js';
import { type Json, MAX_DEPTH } from '../../json/value.js';
import { refusal } from './refusal.js';

/**
 * Parses a request body that Kubernetes will parse again, and refuses what the two could read differently.
 * Of two equal keys the last wins there, so a second `metadata` would drop the first one's precondition.
 */
export function parseStrictJson(text: string): Json {
  checkStructure(text);
  const value = tryParse(text);
  if (value === undefined) throw refusal(400, 'The body is not valid JSON.');
  return value as Json;
}

/** A key as Kubernetes reads it, which is with U+FFFD for every lone surrogate. */
export function keyAsRead(key: string): string {
  return key.replace(/\p{Cs}/gu, '\uFFFD');
}

/** One pass without recursion, before any value is built. Syntax is left to the parser. */
function checkStructure(text: string): void {
  const open: (Set<unknown> | undefined)[] = [];
  let [start, end] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') {
      start = at;
      end = at = endOfString(text, at);
    } else if (char === '{' || char === '[') {
      if (open.push(undefined) > MAX_DEPTH) {
        throw refusal(400, `The body is nested deeper than ${MAX_DEPTH} levels.`);
      }
    } else if (char === '}' || char === ']') {
      open.pop();
    } else if (char === ':') {
      const key = tryParse(text.slice(start, end + 1));
      if (typeof key !== 'string' || open.length === 0) return;
      const keys = (open[open.length - 1] ??= new Set());
      const read = keyAsRead(key);
      if (keys.has(read)) throw refusal(400, 'The body has a duplicate key in one object.');
      keys.add(read);
    }
  }
}

function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at;
}
