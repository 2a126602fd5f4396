/** Changes the text of a text area, and leaves the caret at the text that it was at. */
export function showText(area: HTMLTextAreaElement, text: string): void {
  const { value: before, selectionStart, selectionEnd, selectionDirection, scrollTop } = area;
  area.value = text;
  const after = area.value;
  const [start, end] = [
    movedPosition(before, after, selectionStart),
    movedPosition(before, after, selectionEnd),
  ];
  // A selection whose text has changed becomes a caret, or the next key would wipe text that nobody chose.
  const isIntact = after.slice(start, end) === before.slice(selectionStart, selectionEnd);
  area.setSelectionRange(start, isIntact ? end : start, selectionDirection);
  area.scrollTop = scrollTop;
}

/** Where a position in the text `before` is once that has become `after`. */
function movedPosition(before: string, after: string, position: number): number {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  if (position >= before.length - tail) return position + after.length - before.length;
  return position <= head ? position : onSameLine(before, after, position);
}

/** Between two changes, a line is found again by its text. One that has changed itself keeps its number. */
function onSameLine(before: string, after: string, position: number): number {
  const [oldLines, lines] = [before.split('\n'), after.split('\n')];
  const upToCaret = before.slice(0, position).split('\n');
  const [number, column] = [upToCaret.length - 1, upToCaret.at(-1)?.length ?? 0];

  const numbersIn = (all: string[]): number[] =>
    all.flatMap((line, n) => (line === oldLines[number] ? [n] : []));
  const [were, are] = [numbersIn(oldLines), numbersIn(lines)];
  const found = are[were.indexOf(number)] ?? are.at(-1) ?? Math.min(number, lines.length - 1);
  const lineStart = lines.slice(0, found).reduce((sum, line) => sum + line.length + 1, 0);
  return lineStart + Math.min(column, lines[found]?.length ?? 0);
}
