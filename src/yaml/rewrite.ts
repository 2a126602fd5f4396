import { type YAMLMap, type YAMLSeq, isMap, isNode, isScalar, isSeq } from 'yaml';
import { equal } from '../json/equal.js';
import { type Json, type JsonList, type JsonMap, isList, isMap as isJsonMap, member } from '../json/value.js';
import { changedRange } from './merge.js';
import { printYaml } from './print.js';
import { type Parsed, readYaml } from './read.js';
import { keyOf, offsetOf } from './to-json.js';

/** Puts `insert` in place of the characters from `from` up to `to`. */
export interface TextReplacement {
  readonly from: number;
  readonly to: number;
  readonly insert: string;
}

/** A text, and the replacements that made it from the one before. */
export interface Rewritten {
  readonly text: string;
  readonly replacements: readonly TextReplacement[];
}

/** Replaces all of `previous`. */
export function replaceAll(previous: string, text: string): Rewritten {
  return { text, replacements: text === previous ? [] : [{ from: 0, to: previous.length, insert: text }] };
}

/**
 * Changes a text so that it reads as `value`, touching only the entries that differ. Comments, layout and the
 * caret elsewhere stay. Where that cannot be done, as under an alias, the text is printed anew.
 */
export function rewrite(original: string, value: JsonMap): Rewritten {
  const parsed = readYaml(original);
  const found = 'value' in parsed && inNode(parsed.text, parsed.root, parsed.value, value);
  if (found) {
    const replacements = parsed.text === original ? found : inOriginal(original, parsed, found);
    const kept = replacements.map(
      ({ from, insert }, index) => original.slice(replacements[index - 1]?.to, from) + insert,
    );
    const text = kept.join('') + original.slice(replacements.at(-1)?.to);
    const check = readYaml(text);
    if ('value' in check && equal(check.value, value)) return { text, replacements };
  }
  return replaceAll(original, printYaml(value));
}

/** Carries replacements from the cleaned text over to the original, in its indent and with its line endings. */
function inOriginal(
  original: string,
  { text, indent }: Parsed,
  replacements: readonly TextReplacement[],
): TextReplacement[] {
  const breaks = [...original.matchAll(/\r\n?|\n/g)];
  const lengths = text.split('\n').map(({ length }) => length);
  let [line, start] = [0, 0];
  // Offsets come in order. Cleaning only shortens a line at its start, so they are counted from its end.
  const moved = (offset: number): number => {
    while (offset > start + (lengths[line] ?? Infinity)) start += (lengths[line++] ?? 0) + 1;
    const above = breaks[line - 1];
    if (offset === start) return above ? above.index + above[0].length : Number(original[0] === '\ufeff');
    return (breaks[line]?.index ?? original.length) - (start + (lengths[line] ?? 0) - offset);
  };
  return replacements.map(({ from, to, insert }) => ({
    from: moved(from),
    to: moved(to),
    insert: insert
      .replace(from === 0 || text[from - 1] === '\n' ? /^(?=.)/gm : /(?<=\n)(?=.)/g, ' '.repeat(indent))
      .replaceAll('\n', breaks[0]?.[0] ?? '\n'),
  }));
}

/** The replacements within a node, in order, or `undefined` when its whole entry has to be printed anew. */
function inNode(text: string, node: unknown, before: unknown, after: Json): TextReplacement[] | undefined {
  if (equal(before, after)) return [];
  if (isMap(node) && !node.flow && isJsonMap(after) && Object.keys(after).length > 0) {
    return inMap(text, node, before as JsonMap, after);
  }
  if (isSeq(node) && !node.flow && isList(after) && after.length > 0)
    return inList(text, node, before as JsonList, after);
  if (!isScalar(node) || typeof after === 'object') return undefined;
  const [from = 0, to = 0] = node.range ?? [];
  const insert = printYaml(after).slice(0, -1);
  return from < to && !(text.slice(from, to) + insert).includes('\n') ? [{ from, to, insert }] : undefined;
}

function inMap(
  text: string,
  { items }: YAMLMap,
  before: JsonMap,
  after: JsonMap,
): TextReplacement[] | undefined {
  const replacements: TextReplacement[] = [];
  const column = columnOf(text, offsetOf(items[0]?.key));
  let end = 0;
  for (const pair of items) {
    const [key, start] = [keyOf(pair), offsetOf(pair.key)];
    const [was, is] = [member(before, key), member(after, key)];
    end = lineEnd(text, pair.value ?? pair.key);
    if (is !== undefined) {
      for (const one of inNode(text, pair.value, was, is) ?? [entry(start, end, { [key]: is }, column)])
        replacements.push(one);
    } else if (was !== undefined) {
      // The first key of a list item shares its line with the dash.
      if (text.slice(start - column, start).trim()) return undefined;
      replacements.push({ from: start - column, to: end, insert: '' });
    }
  }
  const written = new Set(items.map(keyOf));
  const added = Object.entries(after).filter(
    ([key]) => !written.has(key) && member(before, key) === undefined,
  );
  return added.length > 0
    ? [...replacements, lines(text, end, end, Object.fromEntries(added), column)]
    : replacements;
}

function inList(
  text: string,
  { items, range }: YAMLSeq,
  before: JsonList,
  after: JsonList,
): TextReplacement[] {
  const column = columnOf(text, range?.[0] ?? 0);
  const startOf = (index: number): number =>
    index > 0 ? lineEnd(text, items[index - 1]) : (range?.[0] ?? 0) - column;
  const replaced = (from: number, to: number, list: JsonList): TextReplacement =>
    lines(text, startOf(from), startOf(to), list, column);
  if (before.length === after.length) {
    return after.flatMap(
      (item, index) => inNode(text, items[index], before[index], item) ?? replaced(index, index + 1, [item]),
    );
  }
  const { from, to, items: changed } = changedRange(before, after);
  return [replaced(from, to, changed)];
}

/** Prints over an entry that begins in the middle of its line. */
function entry(from: number, to: number, value: Json, column: number): TextReplacement {
  return { from, to, insert: indented(value, column).slice(column) };
}

/** Prints over whole lines. */
function lines(text: string, from: number, to: number, value: Json, column: number): TextReplacement {
  const lineBreak = from > 0 && text[from - 1] !== '\n' ? '\n' : '';
  return { from, to, insert: equal(value, []) ? '' : lineBreak + indented(value, column) };
}

function indented(value: Json, column: number): string {
  return printYaml(value).replace(/^(?=.)/gm, ' '.repeat(column));
}

function columnOf(text: string, offset: number): number {
  return offset - (offset > 0 ? text.lastIndexOf('\n', offset - 1) + 1 : 0);
}

/** The start of the line after a node. */
function lineEnd(text: string, node: unknown): number {
  const end = isNode(node) ? (node.range?.[1] ?? 0) : 0;
  return text.indexOf('\n', end - 1) + 1 || text.length;
}
