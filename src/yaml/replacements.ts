import { type YAMLMap, type YAMLSeq, isMap, isNode, isScalar, isSeq } from 'yaml';
import { equal } from '../json/equal.js';
import type { ItemKeys } from '../json/keyed-list.js';
import type { Path } from '../json/path.js';
import { type Json, type JsonList, type JsonMap, isList, isMap as isJsonMap, member } from '../json/value.js';
import { type TextReplacement, replaced } from './difference.js';
import { columnOf } from './offsets.js';
import { pairItems, staying } from './pair-items.js';
import { printYaml } from './print.js';
import { keyOf, offsetOf } from './to-json.js';

/** A cleaned text that is to be changed. */
export interface Target {
  readonly text: string;
  /** The items around it stay where they are. It is -1 when unknown. */
  readonly caret: number;
  readonly listKeys: (path: Path) => ItemKeys;
}

/** The value that a node has, and the one that it is to have. */
interface Change<Value> {
  readonly path: Path;
  readonly before: Value | undefined;
  readonly after: Value;
}

/** The replacements within a node, in order, or `undefined` when its whole entry has to be printed anew. */
export function inNode(target: Target, node: unknown, change: Change<Json>): TextReplacement[] | undefined {
  const { before, after } = change;
  if (equal(before, after)) return [];
  if (isMap(node) && !node.flow && isJsonMap(after) && Object.keys(after).length > 0)
    return inMap(target, node, change as Change<JsonMap>);
  if (isSeq(node) && !node.flow && isList(after) && after.length > 0)
    return inList(target, node, change as Change<JsonList>);
  if (!isScalar(node) || typeof after === 'object') return undefined;
  const [from = 0, to = 0] = node.range ?? [];
  const insert = printYaml(after).slice(0, -1);
  const isOneLine = !(target.text.slice(from, to) + insert).includes('\n');
  return from < to && isOneLine ? [{ from, to, insert }] : undefined;
}

function inMap(
  target: Target,
  { items }: YAMLMap,
  { path, before, after }: Change<JsonMap>,
): TextReplacement[] | undefined {
  const { text } = target;
  const first = offsetOf(items[0]?.key);
  const column = columnOf(text, first);
  const replacements: TextReplacement[] = [];

  // The first key of a list item shares its line with the dash, so the first one that remains takes its place.
  const remains = (key: string): boolean =>
    member(after, key) !== undefined || member(before, key) === undefined;
  const keys = items.map(keyOf);
  const skipped = beginsLine(text, first) ? 0 : keys.findIndex(remains);
  if (skipped < 0) return undefined;
  if (skipped > 0) replacements.push({ from: first, to: offsetOf(items[skipped]?.key), insert: '' });

  let end = 0;
  items.forEach((pair, index) => {
    if (index < skipped) return;
    const [key = '', start] = [keys[index], offsetOf(pair.key)];
    const is = member(after, key);
    end = lineEnd(text, pair.value ?? pair.key);
    if (is !== undefined) {
      const inner = inNode(target, pair.value, {
        path: [...path, key],
        before: member(before, key),
        after: is,
      });
      const whole = (): TextReplacement[] => [
        { from: start, to: end, insert: indented({ [key]: is }, column).slice(column) },
      ];
      for (const one of inner ?? whole()) replacements.push(one);
    } else if (!remains(key)) {
      replacements.push({ from: start - column, to: end, insert: '' });
    }
  });

  const written = new Set(keys);
  const added = Object.entries(after).filter(
    ([key]) => !written.has(key) && member(before, key) === undefined,
  );
  if (added.length === 0) return replacements;
  end = pastDeeperLines(text, end, column);
  return [...replacements, lines(text, end, end, indented(Object.fromEntries(added), column))];
}

function inList(
  target: Target,
  { items, range }: YAMLSeq,
  { path, before = [], after }: Change<JsonList>,
): TextReplacement[] | undefined {
  const { text, caret } = target;
  const first = range?.[0] ?? 0;
  const column = columnOf(text, first);
  // An item has the comments above it, and the deeper lines below it.
  const starts = [first - column, ...items.map((item) => pastDeeperLines(text, lineEnd(text, item), column))];
  const startOf = (origin: number): number => starts[origin] ?? 0;
  const origins = pairItems(before, after, target.listKeys(path));
  const underCaret = items.findLastIndex((_, origin) => startOf(origin) <= caret);
  const stays = staying(origins, caret <= startOf(items.length) ? underCaret : -1);

  const printed = (position: number): string => indented([after[position] ?? null], column);
  const inItem = (origin: number, position: number): TextReplacement[] =>
    inNode(target, items[origin], {
      path: [...path, position],
      before: before[origin],
      after: after[position] ?? null,
    }) ?? [lines(text, startOf(origin), startOf(origin + 1), printed(position))];
  // An item that moves takes its text along, and so its comments.
  const arriving = (origin: number | undefined, position: number): string => {
    if (origin === undefined) return printed(position);
    const moved = replaced(text, inItem(origin, position), startOf(origin), startOf(origin + 1));
    return moved.endsWith('\n') ? moved : `${moved}\n`;
  };

  const end = { origin: items.length, position: after.length };
  const replacements = [...stays, end].flatMap(({ origin, position }, index) => {
    const previous = stays[index - 1] ?? { origin: -1, position: -1 };
    const next = previous.position + 1;
    const insert = origins.slice(next, position).map((from, at) => arriving(from, next + at));
    const between = lines(text, startOf(previous.origin + 1), startOf(origin), insert.join(''));
    return [
      ...(between.insert || between.from < between.to ? [between] : []),
      ...(origin < items.length ? inItem(origin, position) : []),
    ];
  });
  // In a list of lists, the first item shares its line with the outer dash.
  return replacements[0]?.from === startOf(0) && !beginsLine(text, first) ? undefined : replacements;
}

/** Replaces whole lines. */
function lines(text: string, from: number, to: number, insert: string): TextReplacement {
  const lineBreak = insert && from > 0 && text[from - 1] !== '\n' ? '\n' : '';
  return { from, to, insert: lineBreak + insert };
}

function indented(value: Json, column: number): string {
  return printYaml(value).replace(/^(?=.)/gm, ' '.repeat(column));
}

function beginsLine(text: string, offset: number): boolean {
  return !text.slice(offset - columnOf(text, offset), offset).trim();
}

/** The start of the line after a node. */
function lineEnd(text: string, node: unknown): number {
  const end = isNode(node) ? (node.range?.[1] ?? 0) : 0;
  return text.indexOf('\n', end - 1) + 1 || text.length;
}

/** Skips comments and blank lines that are indented past a column. On such a line, somebody is about to type. */
function pastDeeperLines(text: string, offset: number, column: number): number {
  const line = /( +)(?:#.*)?(?:\n|$)/y;
  let end = (line.lastIndex = offset);
  while ((line.exec(text)?.[1]?.length ?? 0) > column) end = line.lastIndex;
  return end;
}
