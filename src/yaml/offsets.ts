import type { TextReplacement } from './difference.js';
import type { Cleaned } from './read.js';

// Cleaning only shortens a line at its start, so offsets are carried over by counting from the line's end.

/** Carries offsets, which must come in ascending order, from a cleaned text over to the original. */
export function toOriginal({ original, text }: Cleaned): (offset: number) => number {
  if (text === original) return (offset) => offset;
  const breaks = [...original.matchAll(/\r\n?|\n/g)];
  const lengths = text.split('\n').map(({ length }) => length);
  let [line, start] = [0, 0];
  return (offset) => {
    while (offset > start + (lengths[line] ?? Infinity)) start += (lengths[line++] ?? 0) + 1;
    return (breaks[line]?.index ?? original.length) - (start + (lengths[line] ?? 0) - offset);
  };
}

/** Carries an offset from the original text over to the cleaned one. */
export function toCleaned({ original, text }: Cleaned, offset: number): number {
  if (text === original) return offset;
  const line = original.slice(0, offset).split(/\r\n?|\n/).length;
  const lines = text.split('\n', line);
  const rest = original.slice(offset).search(/[\r\n]|$/);
  return lines.join('\n').length - Math.min(rest, lines.at(-1)?.length ?? 0);
}

/** Carries replacements from the cleaned text over to the original, in its indent and with its line endings. */
export function inOriginal(cleaned: Cleaned, replacements: readonly TextReplacement[]): TextReplacement[] {
  const { original, text, indent } = cleaned;
  if (text === original) return [...replacements];
  const lineBreak = /\r\n?|\n/.exec(original)?.[0] ?? '\n';
  const carried = toOriginal(cleaned);
  const startsLine = (offset: number): boolean => offset === 0 || text[offset - 1] === '\n';
  // Whole lines are replaced with the indent that cleaning took from them.
  const moved = (offset: number): number => {
    let at = carried(offset);
    while (startsLine(offset) && original[at - 1] === ' ') at--;
    return at;
  };
  return replacements.map(({ from, to, insert }) => ({
    from: moved(from),
    to: moved(to),
    insert: insert
      .replace(startsLine(from) ? /^(?=.)/gm : /(?<=\n)(?=.)/g, ' '.repeat(indent))
      .replaceAll('\n', lineBreak),
  }));
}

/** The offset at which the line around an offset begins. */
export function lineStart(text: string, offset: number): number {
  return offset > 0 ? text.lastIndexOf('\n', offset - 1) + 1 : 0;
}

/** How many characters precede an offset on its line. */
export function columnOf(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}
