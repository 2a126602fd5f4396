/** Puts `insert` in place of the characters from `from` up to `to`. */
export interface TextReplacement {
  readonly from: number;
  readonly to: number;
  readonly insert: string;
}

/** The one replacement that turns a text into another, without what they share at both ends. */
export function difference(before: string, after: string): TextReplacement {
  const shorter = Math.min(before.length, after.length);
  let head = sharedLength(shorter, (from, to) => before.slice(from, to) === after.slice(from, to));
  if (splitsCharacter(before, head)) head--;
  let tail = sharedEnd(before, after, shorter - head);
  if (splitsCharacter(before, before.length - tail)) tail--;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}

/** Where a caret is after it has typed one text into another. Of several such places, this is the first. */
export function endOfTyping(before: string, after: string): number {
  return after.length - sharedEnd(before, after, Math.min(before.length, after.length));
}

function sharedEnd(before: string, after: string, most: number): number {
  const part = (text: string, from: number, to: number): string =>
    text.slice(text.length - to, text.length - from);
  return sharedLength(most, (from, to) => part(before, from, to) === part(after, from, to));
}

/** How far two texts agree. It halves its way there, since slices compare many times faster than characters. */
function sharedLength(most: number, agree: (from: number, to: number) => boolean): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (agree(low, middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** True between the halves of a surrogate pair. */
function splitsCharacter(text: string, offset: number): boolean {
  return (text.codePointAt(offset - 1) ?? 0) > 0xffff;
}

/** A text, or its part from `start` up to `end`, after replacements that come in order. */
export function replaced(
  text: string,
  replacements: readonly TextReplacement[],
  start = 0,
  end = text.length,
): string {
  const parts = replacements.map(
    ({ from, insert }, index) => text.slice(replacements[index - 1]?.to ?? start, from) + insert,
  );
  return parts.join('') + text.slice(replacements.at(-1)?.to ?? start, end);
}

/** How much longer replacements make a text. */
export function growthOf(replacements: readonly TextReplacement[]): number {
  return replacements.reduce((sum, { from, to, insert }) => sum + insert.length - (to - from), 0);
}
