import { randomUUID } from 'node:crypto';

// Node 20 has no JSON.rawJSON, so a number that a double would change travels as a string behind this mark.
// The mark never leaves the process, so no text from outside can pass for such a number.
const MARK = `exact-${randomUUID()}:`;
const MARKED = new RegExp(`"${MARK}([^"]+)"`, 'g');

const MAY_CHANGE = /[:,[]\s*-?(?:\d{16}|[\d.]+[eE])/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Parses JSON and keeps the digits of large numbers. Only `stringifyExact` may write the result. */
export function parseExact(text: string): unknown {
  // Parsing first also proves the text valid, which the scan below relies on.
  const value: unknown = JSON.parse(text);
  if (!MAY_CHANGE.test(text)) return value;
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    token.startsWith('"') || Math.abs(Number(token)) <= Number.MAX_SAFE_INTEGER ? token : `"${MARK}${token}"`,
  );
  return marked.length === text.length ? value : JSON.parse(marked);
}

/** Writes JSON with the digits that `parseExact` kept. */
export function stringifyExact(value: unknown): string {
  return JSON.stringify(value).replace(MARKED, '$1');
}
