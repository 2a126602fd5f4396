import { diffArrays } from 'diff';

// A diff takes time in proportion to the square of this, and runs in the middle of a watch event.
const MAX_CHANGED_LINES = 500;

type Pairs = [before: number, after: number][];

/**
 * Where each line that was surely kept is afterwards, or `undefined` if too many have changed. Among repeated lines
 * several diffs are equally short: which of three blank lines went? So the texts are compared from both ends and in
 * both directions, and only a line on which all four agree counts as kept.
 */
export function keptLines(
  before: readonly string[],
  after: readonly string[],
): Map<number, number> | undefined {
  // Numbers compare in constant time, however long the lines are.
  const ids = new Map([...before, ...after].map((line, id) => [line, id]));
  const [a, b] = [before.map((line) => ids.get(line)), after.map((line) => ids.get(line))];

  const forward = pairsFromStart(a, b);
  if (!forward) return undefined;
  const swapped = (pairs: Pairs = []): Pairs => pairs.map(([x, y]) => [y, x]);
  const others = [pairsFromEnd(a, b), swapped(pairsFromStart(b, a)), swapped(pairsFromEnd(b, a))].map(
    (pairs) => new Map(pairs),
  );
  const agreed = forward.filter(([x, y]) => others.every((other) => other.get(x) === y));

  // A brace or a blank line in the middle of a rewritten passage is there by chance, and git passes over it too.
  const [repeatedInA, repeatedInB] = [repeatedIn(a), repeatedIn(b)];
  const isSure = ([x, y]: Pairs[number]): boolean =>
    (x === 0 && y === 0) ||
    (x === a.length - 1 && y === b.length - 1) ||
    !(repeatedInA.has(a[x]) || repeatedInB.has(b[y]));
  return new Map(
    runsOf(agreed)
      .filter((run) => run.some(isSure))
      .flat(),
  );
}

function repeatedIn(lines: unknown[]): Set<unknown> {
  const last = new Map(lines.map((line, at) => [line, at]));
  return new Set(lines.filter((line, at) => last.get(line) !== at));
}

/** Groups the lines that have no change between them. */
function runsOf(pairs: Pairs): Pairs[] {
  const runs: Pairs[] = [];
  for (const [x, y] of pairs) {
    const [lastX, lastY] = runs.at(-1)?.at(-1) ?? [];
    if (lastX !== x - 1 || lastY !== y - 1) runs.push([]);
    runs.at(-1)?.push([x, y]);
  }
  return runs;
}

function pairsFromStart(a: unknown[], b: unknown[]): Pairs | undefined {
  const changes = diffArrays(a, b, { maxEditLength: MAX_CHANGED_LINES });
  let [x, y] = [0, 0];
  return changes?.flatMap(({ added, removed, count }): Pairs => {
    const pairs: Pairs = added || removed ? [] : Array.from({ length: count }, (_, at) => [x + at, y + at]);
    if (!added) x += count;
    if (!removed) y += count;
    return pairs;
  });
}

function pairsFromEnd(a: unknown[], b: unknown[]): Pairs | undefined {
  return pairsFromStart(a.toReversed(), b.toReversed())?.map(([x, y]) => [
    a.length - 1 - x,
    b.length - 1 - y,
  ]);
}
