import { isCollection, isPair, isScalar } from 'yaml';
import { type PathSegment, child } from '../json/path.js';
import { type Field, type JsonMap, isList } from '../json/value.js';
import { type TextReplacement, difference, growthOf } from './difference.js';
import { endOf, entriesOn, startOf } from './locate.js';
import { columnOf, lineStart } from './offsets.js';
import { pairItems } from './pair-items.js';
import type { Parsed } from './read.js';
import type { Target } from './replacements.js';
import { keyOf } from './to-json.js';

/** Where a caret is, in terms that outlast a change of the text. */
export interface CaretPlace {
  /** The field, in the value that the text is about to have. */
  readonly path: readonly PathSegment[];
  readonly inValue: boolean;
  /** The text of the field's value or key, and the caret's offset in it. */
  readonly source: string;
  readonly offset: number;
}

/** The place of the caret, unless it is between fields or in one that `after` lacks. */
export function placeOfCaret(parsed: Parsed, target: Target, after: JsonMap): CaretPlace | undefined {
  const { text, caret } = target;
  const path: PathSegment[] = [];
  let [was, is]: Field[] = [parsed.value, after];
  let [entry, node]: unknown[] = [undefined, parsed.root];
  while (isCollection(node)) {
    const index = node.items.findLastIndex((item) => startOf(item) <= caret);
    if (index < 0) break;
    const item: unknown = node.items[index];
    const moved: number =
      isList(was) && isList(is) ? pairItems(was, is, target.listKeys(path)).indexOf(index) : -1;
    const segment: PathSegment = isPair(item) ? keyOf(item) : moved;
    [was, is] = [child(was, isPair(item) ? segment : index), child(is, segment)];
    [entry, node] = [item, isPair(item) ? item.value : item];
    path.push(segment);
  }
  const inValue = isScalar(node) && startOf(node) <= caret;
  const [from, source] = partOf(text, entry, inValue);
  const isInside = entry !== undefined && caret <= from + source.length;
  return isInside ? { path, inValue, source, offset: caret - from } : undefined;
}

/** The offset of a place in a cleaned text, if the text has its field. */
export function offsetOfPlace(parsed: Parsed, place: CaretPlace): number | undefined {
  const entries = entriesOn(parsed, place.path);
  if (entries.length < place.path.length) return undefined;
  const [from, source] = partOf(parsed.text, entries.at(-1), place.inValue);
  return from + sameSpot(place.source, source, place.offset);
}

/** The start and the text of an entry's value, or of what precedes the value on its line. */
function partOf(text: string, entry: unknown, inValue: boolean): [number, string] {
  const value = isPair(entry) ? entry.value : entry;
  if (inValue) return [startOf(value), text.slice(startOf(value), endOf(value)).replace(/\n$/, '')];
  const [head = ''] = text.slice(startOf(entry), startOf(value)).split('\n', 1);
  return [startOf(entry), head];
}

/** Where an offset into one version of a value lies in another: on the same line, at the same column. */
function sameSpot(before: string, after: string, offset: number): number {
  const [column, start] = [columnOf(before, offset), lineStart(before, offset)];
  const [lines, newLines] = [before.split('\n'), after.split('\n')];
  if (start === 0) {
    const quotes = (source: string): number => Number(/^["']/.test(source));
    return Math.max(0, Math.min(offset - quotes(before) + quotes(after), newLines[0]?.length ?? 0));
  }
  const { from, to } = difference(before, after);
  const index = before.slice(0, start).split('\n').length - 1;
  if (from >= start + (lines[index]?.length ?? 0) && from >= offset) return offset;
  if (to <= start) return offset + after.length - before.length;

  // Lines have changed on both sides of the caret, or its own has.
  const distance = (at: number): number => Math.abs(at - index);
  const same = newLines.flatMap((line, at) => (line === lines[index] ? [at] : []));
  const [line = Math.min(index, newLines.length - 1)] = same.sort((a, b) => distance(a) - distance(b));
  const above = newLines.slice(0, line).reduce((sum, { length }) => sum + length + 1, 0);
  return above + Math.min(column, newLines[line]?.length ?? 0);
}

/**
 * Splits the replacements that touch a caret, so that it comes to lie at `wanted` in the new text. A pane leaves a
 * caret before text that is inserted at it, and puts one that ends a replaced range at the end of what replaces it.
 */
export function aroundCaret(
  [before, after]: readonly [string, string],
  replacements: readonly TextReplacement[],
  caret: number,
  wanted: number | undefined,
): { replacements: readonly TextReplacement[]; caret: number } {
  const above = replacements.filter(({ to }) => to < caret);
  const below = replacements.filter(({ from }) => from > caret);
  const touching = replacements.slice(above.length, replacements.length - below.length);
  const [from, to] = [touching[0]?.from ?? caret, touching.at(-1)?.to ?? caret];
  const [start, end] = [from + growthOf(above), to + growthOf(above) + growthOf(touching)];
  // Without a field, a caret keeps to its line.
  const fallback = from === to && !/[\r\n]/.test(before[caret - 1] ?? '') ? start : end;
  const middle = caret === 0 ? start : Math.max(start, Math.min(wanted ?? fallback, end));

  const part = (offset: number, old: string, text: string): TextReplacement[] => {
    const { from, to, insert } = difference(old, text);
    return old === text ? [] : [{ from: offset + from, to: offset + to, insert }];
  };
  const left = part(from, before.slice(from, caret), after.slice(start, middle)).map((one) => {
    if (one.from < caret) return one;
    // To get ahead of the caret, an insertion has to take the character before it along.
    const [character = ''] = /\r\n$|[^]$/u.exec(before.slice(Math.max(0, caret - 2), caret)) ?? [];
    return { from: caret - character.length, to: caret, insert: character + one.insert };
  });
  const right = part(caret, before.slice(caret, to), after.slice(middle, end));
  return { replacements: [...above, ...left, ...right, ...below], caret: middle };
}
