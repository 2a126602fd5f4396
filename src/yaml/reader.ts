import { type Document, isMap } from 'yaml';
import { difference, replaced } from './difference.js';
import { Unreadable, type YamlProblem } from './problem.js';
import { type Parsed, composeDocuments, firstError, parseRoot, readYaml } from './read.js';
import { type Run, gapsIn, moveNodes, runsApartFrom } from './skipped-runs.js';

type Tree = Pick<Parsed, 'text' | 'root'>;

/**
 * Reads one text after another as `readYaml` does, but parses only the entries near what has changed since the last
 * one that parsed. It reuses nodes, so the `root` of a result holds only until the next text is read.
 */
export function createReader(): (original: string) => Parsed | YamlProblem {
  let tree: Tree | undefined;
  let last: { original: string; result: Parsed | YamlProblem } | undefined;
  const parse = (text: string): unknown => {
    tree = { text, root: (tree && parseChange(tree, text)) ?? parseRoot(text) };
    return tree.root;
  };
  return (original) => {
    if (last?.original !== original) last = { original, result: readYaml(original, parse) };
    return last.result;
  };
}

/** The root of a changed text, or `undefined` when all of the text has to be parsed to know. */
export function parseChange(tree: Tree, text: string): unknown {
  // A directive changes what the tags of every entry mean.
  if ([text, tree.text].some((one) => one.startsWith('%') || one.includes('\n%'))) return undefined;
  const change = difference(tree.text, text);
  const runs = runsApartFrom(change, tree.text, tree.root);
  const above = runs.filter(({ to }) => to <= change.from);
  // An open quote or bracket can change what all lines below it mean, but not those above.
  const root = above.length < runs.length ? parseWithout(runs, text, false) : undefined;
  return root ?? parseWithout(above, text, true);
}

/** `toEnd` says that no run lies below the change. */
function parseWithout(runs: readonly Run[], text: string, toEnd: boolean): unknown {
  if (runs.length === 0) return undefined;
  const rest = replaced(
    text,
    runs.map(({ from, to }) => ({ from, to, insert: '' })),
  );
  const { runAt, inText } = offsetsWithout(runs);

  let documents: Document.Parsed[];
  try {
    documents = composeDocuments(rest);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    if (toEnd) throw new Unreadable(error.message, inText(error.offset, true));
    return undefined;
  }
  const root = documents[0]?.contents;
  if (documents.length !== 1 || !isMap(root)) return undefined;
  const gaps = gapsIn(rest, runAt, root);
  const error = firstError(rest, documents);
  if (gaps.length !== runs.length || (error && runAt.has(error.offset))) return undefined;
  if (error) throw new Unreadable(error.message, inText(error.offset, true));

  moveNodes(root, inText);
  for (const { run, block, index } of gaps.reverse()) {
    const { entries, shift } = run;
    if (shift !== 0) for (const entry of entries) moveNodes(entry, (offset) => offset + shift);
    const items: unknown[] = block.items;
    block.items = items.slice(0, index).concat(entries, items.slice(index));
  }
  return root;
}

/** For a text without the runs: where each was, and the way back from its offsets to those of the whole text. */
function offsetsWithout(runs: readonly Run[]): {
  runAt: Map<number, Run>;
  inText: (offset: number, isStart: boolean) => number;
} {
  let skipped = 0;
  const cuts = runs.map((run) => {
    skipped += run.to - run.from;
    return { run, at: run.to - skipped, skipped };
  });
  return {
    runAt: new Map(cuts.map(({ at, run }) => [at, run])),
    // Where a run was, one node ends before it and the next starts after it.
    inText: (offset, isStart) =>
      offset + (cuts.findLast(({ at }) => at < offset || (isStart && at === offset))?.skipped ?? 0),
  };
}
