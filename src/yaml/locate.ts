import { isCollection, isMap, isNode, isPair, isSeq } from 'yaml';
import { type Path, child, indexOfItem } from '../json/path.js';
import { isList } from '../json/value.js';
import { toOriginal } from './offsets.js';
import type { YamlProblem } from './problem.js';
import { type Parsed, positionOf } from './read.js';
import { keyOf, offsetOf } from './to-json.js';

/** The characters of a text from `from` up to `to`. */
export interface TextRange {
  /** The offset of the first character. */
  readonly from: number;
  /** The offset after the last character. */
  readonly to: number;
  /** The line of `from`. Counts from 1. */
  readonly line: number;
}

/** The line and column of a field or, when it is absent, of its nearest parent. */
export function locate(parsed: Parsed, path: Path): Pick<YamlProblem, 'line' | 'column'> {
  return positionOf(parsed, startOf(entriesOn(parsed, path).at(-1)));
}

/** The range of a field or, when it is absent, of its nearest parent's key. */
export function rangeOf(parsed: Parsed, path: Path): TextRange | undefined {
  const entries = entriesOn(parsed, path);
  const entry = path.length > 0 ? entries.at(-1) : parsed.root;
  if (!entry) return undefined;
  const from = startOf(entry);
  const end = endOf(entries.length === path.length ? entry : headOf(entry));
  const to = from + parsed.text.slice(from, end).trimEnd().length;
  const moved = toOriginal(parsed);
  return { from: moved(from), to: moved(to), line: positionOf(parsed, from).line };
}

/** Where a pair or an item begins. */
export function startOf(entry: unknown): number {
  return offsetOf(isPair(entry) ? entry.key : entry);
}

/** Where the last value of a pair or an item ends, before any comment. */
export function endOf(entry: unknown): number {
  if (isPair(entry)) return endOf(entry.value ?? entry.key);
  if (isCollection(entry) && !entry.flow) return endOf(entry.items.at(-1));
  return isNode(entry) ? (entry.range?.[1] ?? 0) : 0;
}

/** What stands for an entry whose inside is not meant: its key, or the first key of an item. */
function headOf(entry: unknown): unknown {
  const pair = isMap(entry) ? entry.items[0] : entry;
  return isPair(pair) ? pair.key : entry;
}

/** The pairs and items on the way to a field, as far as the text has them. */
export function entriesOn(parsed: Parsed, path: Path): unknown[] {
  const entries: unknown[] = [];
  let { root: node, value }: { root: unknown; value: unknown } = parsed;
  for (const segment of path) {
    const entry =
      typeof segment === 'string'
        ? isMap(node) && node.items.find((pair) => keyOf(pair) === segment)
        : isSeq(node) && isList(value) && node.items[indexOfItem(value, segment)];
    if (!entry) break;
    entries.push(entry);
    node = isPair(entry) ? entry.value : entry;
    value = child(value, segment);
  }
  return entries;
}
