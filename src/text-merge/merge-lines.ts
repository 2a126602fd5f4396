import type { Texts } from '../draft/policy/policy.js';
import { keptLines } from './kept-lines.js';

/**
 * The three-way merge of texts, or `undefined` for a conflict. The lines that both sides kept cut the texts into
 * stretches, and only one side may have changed each, unless mine is to `yield` there. A line includes its ending, so
 * endings stay as they are.
 */
export function mergeLines(texts: Texts, maxLines: number, onClash?: 'yield'): string | undefined {
  const [base, mine, theirs] = [texts.base, texts.mine, texts.theirs].map((text) => linesOf(text, maxLines));
  if (!base || !mine || !theirs) return undefined;
  const inMine = keptLines(base, mine);
  const inTheirs = inMine && keptLines(base, theirs);
  if (!inTheirs) return undefined;

  const cuts = [...inMine].flatMap(([at, atMine]) => {
    const atTheirs = inTheirs.get(at);
    return atTheirs === undefined ? [] : [{ base: at, mine: atMine, theirs: atTheirs }];
  });
  let merged = '';
  let hasYielded = false;
  let last = { base: -1, mine: -1, theirs: -1 };
  for (const cut of [...cuts, { base: base.length, mine: mine.length, theirs: theirs.length }]) {
    const stretch = (lines: string[], side: keyof Texts): string =>
      lines.slice(last[side] + 1, cut[side]).join('');
    const [was, ours, others] = [stretch(base, 'base'), stretch(mine, 'mine'), stretch(theirs, 'theirs')];
    if (ours !== was && others !== was) {
      if (!onClash) return undefined;
      hasYielded = true;
    }
    merged += (others === was ? ours : others) + (base[cut.base] ?? '');
    last = cut;
  }
  return hasYielded && splitsMove(merged, texts) ? undefined : merged;
}

/** Half of a move leaves a line less often, or more often, than both sides have it. */
function splitsMove(merged: string, { mine, theirs }: Texts): boolean {
  const [inMerged, inMine, inTheirs] = [countLines(merged), countLines(mine), countLines(theirs)];
  return [...inMine].some(([line, count]) => {
    const [result, others] = [inMerged.get(line) ?? 0, inTheirs.get(line) ?? 0];
    return result < Math.min(count, others) || result > Math.max(count, others);
  });
}

function countLines(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of text.split('\n')) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

/** The lines of a text, unless there are too many, or it holds a NUL and so is no text. */
function linesOf(text: string, maxLines: number): string[] | undefined {
  const lines = text === '' ? [] : text.split(/(?<=\n)/, maxLines + 1);
  return lines.length > maxLines || text.includes('\0') ? undefined : lines;
}
