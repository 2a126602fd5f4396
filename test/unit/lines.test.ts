import fc from 'fast-check';
import { from, identity } from 'rxjs';
import { expect, test } from 'vitest';
import { MAX_FRAME_CHARS } from '../../src/api/framing/limits.js';
import { splitLines } from '../../src/api/framing/lines.js';
import { withLineFeeds } from '../../src/api/framing/sse.js';
import { cutAt, cuts } from '../support/pieces.js';

/** The lines of some pieces, and last the code of the error, if there is one. */
function linesOf(pieces, before = identity) {
  const seen = [];
  from<any[]>(pieces)
    .pipe(before, splitLines)
    .subscribe({ next: (line) => seen.push(line), error: (error: any) => seen.push({ code: error.code }) });
  return seen;
}

const line = fc.string({ unit: 'grapheme' }).map((text) => text.replace(/[\r\n]/g, ''));
const ending = fc.constantFrom('\n', '\r\n', '\r');
const seeded = { seed: 20_240_101, numRuns: 1000 };

test('the lines are the same wherever the text is cut, whatever their ending', () => {
  fc.assert(
    fc.property(fc.array(line), ending, cuts, (lines, end, positions) => {
      expect(linesOf(cutAt(lines.map((text) => text + end).join(''), positions), withLineFeeds)).toEqual(
        lines,
      );
    }),
    seeded,
  );
});

test('any mix of endings splits as the whole text would, and an unfinished line is an error', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('a', '\r', '\n') }), cuts, (text, positions) => {
      const lines: unknown[] = text.split(/\r\n|\r|\n/);
      if (lines.pop()) lines.push({ code: 'DISCONNECTED' });
      expect(linesOf(cutAt(text, positions), withLineFeeds)).toEqual(lines);
    }),
    seeded,
  );
});

test('values that are not text pass through in their place', () => {
  expect(linesOf([{ status: 200 }, 'a\n'])).toEqual([{ status: 200 }, 'a']);
});

test('the limit is on one line, not on a piece or the stream', () => {
  const longest = 'x'.repeat(MAX_FRAME_CHARS);
  const lengths = linesOf([`${longest}\n${longest}\n`, longest, 'x', 'never read\n']);
  expect(lengths.map((seen) => seen.length ?? seen.code)).toEqual([
    MAX_FRAME_CHARS,
    MAX_FRAME_CHARS,
    'TOO_LARGE',
  ]);
});
