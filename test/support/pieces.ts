import fc from 'fast-check';

/** Up to 30 places at which to cut a text. */
export const cuts = fc.array(fc.nat(), { maxLength: 30 });

/** A text or bytes in pieces, some of which may be empty. */
export function cutAt(whole, positions) {
  const ends = positions.map((position) => position % (whole.length + 1)).sort((a, b) => a - b);
  return [0, ...ends].map((from, index) => whole.slice(from, ends[index]));
}
