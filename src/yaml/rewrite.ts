import { equal } from '../json/equal.js';
import type { JsonMap } from '../json/value.js';
import { aroundCaret, offsetOfPlace, placeOfCaret } from './caret.js';
import { type TextReplacement, replaced } from './difference.js';
import { inOriginal, toCleaned, toOriginal } from './offsets.js';
import { printYaml } from './print.js';
import { readYaml } from './read.js';
import { type Target, inNode } from './replacements.js';

/** A text, and the replacements that made it from the one before. */
export interface Rewritten {
  readonly text: string;
  readonly replacements: readonly TextReplacement[];
  /** Where they leave the caret, if it was known. */
  readonly caret?: number | undefined;
}

interface RewriteOptions {
  readonly caret?: number | undefined;
  readonly listKeys?: Target['listKeys'];
  readonly read?: typeof readYaml;
}

/** Replaces all of `previous`. */
export function replaceAll(previous: string, text: string): Rewritten {
  return { text, replacements: text === previous ? [] : [{ from: 0, to: previous.length, insert: text }] };
}

/**
 * Changes a text so that it reads as `value`, touching only the entries that differ. Where that cannot be done, as
 * under an alias, the text is printed anew. Either way the caret stays in its field.
 */
export function rewrite(
  original: string,
  value: JsonMap,
  { caret, listKeys = () => [], read = readYaml }: RewriteOptions = {},
): Rewritten {
  const parsed = read(original);
  if (!('value' in parsed)) return replaceAll(original, printYaml(value));
  const target = { text: parsed.text, caret: caret === undefined ? -1 : toCleaned(parsed, caret), listKeys };
  const place = placeOfCaret(parsed, target, value);

  const found = inNode(target, parsed.root, { path: [], before: parsed.value, after: value });
  const inPlace = inOriginal(parsed, found ?? []);
  const attempt = replaced(original, inPlace);
  const check = read(attempt);
  const { text, replacements } =
    'value' in check && equal(check.value, value)
      ? { text: attempt, replacements: inPlace }
      : replaceAll(original, printYaml(value));
  if (caret === undefined) return { text, replacements };

  const result = read(text);
  const offset = place && 'value' in result ? offsetOfPlace(result, place) : undefined;
  const wanted = offset !== undefined && 'value' in result ? toOriginal(result)(offset) : undefined;
  return { text, ...aroundCaret([original, text], replacements, caret, wanted) };
}
