import { type YAMLMap, type YAMLSeq, isCollection, isNode, isPair, isSeq } from 'yaml';
import { type TextReplacement, growthOf } from './difference.js';
import { endOf, startOf } from './locate.js';
import { columnOf, lineStart } from './offsets.js';

// An entry of a block map or list parses the same wherever it stands, given its column. So the entries far from a
// keystroke can be left out of the text that is parsed, and their nodes put back into the result.

/** Neighbouring entries of one block map or list, on whole lines that a change has not touched. */
export interface Run {
  /** The lines, as offsets into the changed text. */
  readonly from: number;
  readonly to: number;
  /** How far the change has moved them. */
  readonly shift: number;
  readonly entries: readonly unknown[];
  readonly level: string;
}

type Block = YAMLMap | YAMLSeq;

/** The runs that need no parsing after a change of `text`, in order. */
export function runsApartFrom(change: TextReplacement, text: string, root: unknown): Run[] {
  const growth = growthOf([change]);
  // Where an open quote ends depends on whether another follows, however far below.
  const quotes = ['"', "'"].map((quote) => text.indexOf(quote, change.to)).filter((at) => at >= 0);
  const spots = [change, ...quotes.sort((a, b) => a - b).map((at) => ({ from: at, to: at }))];

  const runsIn = (node: unknown, depth: number): Run[] => {
    if (!isBlock(node)) return [];
    const entries: unknown[] = node.items;
    const inside = (first: number, next: number): Run[] =>
      entries.slice(first, next).flatMap((entry) => runsIn(valueOf(entry), depth + 1));
    const skipping = (first: number, next: number): Run[] => {
      if (first >= next) return [];
      const [from, to] = [lineOfEntry(text, node, first), lineOfEntry(text, node, next)];
      if (from === undefined || to === undefined) return inside(first, next);
      const [shift, level] = [from > change.from ? growth : 0, levelOf(text, node, depth)];
      return [{ from: from + shift, to: to + shift, shift, entries: entries.slice(first, next), level }];
    };

    const starts = entries.map(startOf);
    const around = (offset: number): number => starts.findLastIndex((start) => start <= offset);
    // A key without its colon runs into the next entry, so two are parsed after a spot, and one before.
    const near = spots.map(({ from, to }) => [around(from) - 1, around(to) + 3] as const);
    let done = 0;
    return [[0, 1] as const, ...near, [entries.length - 1, entries.length] as const].flatMap(
      ([first, next]) => {
        const runs = [...skipping(done, first), ...inside(Math.max(done, first), next)];
        done = Math.max(done, next);
        return runs;
      },
    );
  };
  return runsIn(root, 0);
}

/** Where a run belongs in what was parsed without it: before the entry at `index`. */
export interface Gap {
  readonly run: Run;
  readonly block: Block;
  readonly index: number;
}

/**
 * The gaps in a text that lacks the runs, which are given by their offsets in it. A run has none when the change has
 * made something else of its neighbours, such as the lines of a block of text.
 */
export function gapsIn(text: string, runs: ReadonlyMap<number, Run>, node: unknown, depth = 0): Gap[] {
  if (!isBlock(node)) return [];
  return (node.items as unknown[]).flatMap((entry, index) => {
    const run = index > 0 ? runs.get(lineOfEntry(text, node, index) ?? -1) : undefined;
    const inner = gapsIn(text, runs, valueOf(entry), depth + 1);
    return run?.level === levelOf(text, node, depth) ? [{ run, block: node, index }, ...inner] : inner;
  });
}

/** Gives a node or a pair, and all below it, other offsets. */
export function moveNodes(node: unknown, move: (offset: number, isStart: boolean) => number): void {
  if (isPair(node)) {
    moveNodes(node.key, move);
    moveNodes(node.value, move);
  } else if (isNode(node) && node.range) {
    const [start, valueEnd, end] = node.range;
    node.range = [move(start, start < valueEnd), move(valueEnd, false), move(end, false)];
    if (isCollection(node)) for (const item of node.items) moveNodes(item, move);
  }
}

function isBlock(node: unknown): node is Block {
  return isCollection(node) && !node.flow;
}

function valueOf(entry: unknown): unknown {
  return isPair(entry) ? entry.value : entry;
}

/** What has to stay the same for entries to parse the same. */
function levelOf(text: string, block: Block, depth: number): string {
  return `${isSeq(block) ? 'list' : 'map'} at column ${columnOf(text, startOf(block))} and depth ${depth}`;
}

/** The start of an entry's line, if only the block's indent and a list's dash precede it there. */
function lineOfEntry(text: string, block: Block, index: number): number | undefined {
  const entry: unknown = block.items[index];
  const start = startOf(entry);
  // A key that is missing has no place of its own.
  if (isPair(entry) && endOf(entry.key) <= start) return undefined;
  const line = lineStart(text, start);
  const indent = (isSeq(block) ? /^( *)- +$/ : /^( *)$/).exec(text.slice(line, start))?.[1];
  return indent?.length === columnOf(text, startOf(block)) ? line : undefined;
}
