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
