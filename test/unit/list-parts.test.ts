import fc from 'fast-check';
import { from } from 'rxjs';
import { expect, test, vi } from 'vitest';
import { MAX_FRAME_CHARS } from '../../src/api/framing/limits.js';
import { splitList } from '../../src/api/framing/list-parts.js';
import { cutAt, cuts } from '../support/pieces.js';

/** The parts of some pieces, and last the error's message, if there is one. */
function partsOf(pieces) {
  const seen = [];
  splitList(from<any[]>(pieces)).subscribe({
    next: (part) => seen.push(part),
    error: ({ code, message }: any) => seen.push({ type: code, text: message }),
  });
  return seen;
}

const parsedPartsOf = (pieces) => partsOf(pieces).map(({ type, text }) => [type, JSON.parse(text)]);

// Everything that could mislead a scan for brackets.
const word = fc.string({
  unit: fc.constantFrom('"', '\\', '{', '}', '[', ']', ',', 'items', '🙂'),
  maxLength: 6,
});
const { value, map } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, word, fc.constantFrom(0, null, true), tie('list'), tie('map')),
  list: fc.array(tie('value'), { maxLength: 3 }),
  map: fc.array(fc.tuple(word, tie('value')), { maxLength: 3 }).map(Object.fromEntries),
})) as any;

test('the parts are the same wherever the text is cut and however it is indented', () => {
  const indent = fc.constantFrom(undefined, 2, '\t');
  fc.assert(
    fc.property(value, fc.array(map), value, indent, cuts, (before, items, after, spaces, positions) => {
      const text = JSON.stringify({ before, items, after }, undefined, spaces);
      const expected = [
        ['opening', { before, items: [] }],
        ...items.map((item) => ['item', item]),
        ['outline', { before, items: items.map(() => 0), after }],
      ];
      expect(parsedPartsOf(cutAt(text, positions))).toEqual(expected);
      expect(parsedPartsOf(text.split('').flatMap((unit) => [unit, '']))).toEqual(expected);
    }),
    { seed: 20_240_101, numRuns: 500 },
  );
});

test('only the items of the list itself are cut out', () => {
  const list = { metadata: { items: [{ a: 1 }] }, rows: [{ items: [{ b: 2 }] }], subitems: [{}] };
  expect(parsedPartsOf([{ status: 200 }, JSON.stringify(list)])).toEqual([['outline', list]]);
});

test('the limit of 16 MiB is on one item, and one past it is refused before it ends', () => {
  const longest = `{"a":"${'x'.repeat(MAX_FRAME_CHARS - 8)}"}`;
  const parts = partsOf([
    `{"items":[${longest},`,
    `${longest},`,
    '{"a":"',
    'x'.repeat(MAX_FRAME_CHARS),
    '"}]}',
  ]);
  expect(parts.map(({ type }) => type)).toEqual(['opening', 'item', 'item', 'TOO_LARGE']);
  expect(parts[3].text).toMatch(/larger than 16 MiB/);
});

test('text outside the items has the same limit', () => {
  expect(partsOf(['x'.repeat(MAX_FRAME_CHARS), 'x']).map(({ type }) => type)).toEqual(['TOO_LARGE']);
});

test('JSON with many members and no items is passed on whole, without a search at each member', () => {
  const members = Array.from({ length: 1000 }, (_, id) => ({ id }));
  const search = vi.spyOn(RegExp.prototype, 'test');
  const parts = partsOf([JSON.stringify(members)]);
  const searches = search.mock.calls.length;
  search.mockRestore();
  expect(parts).toEqual([{ type: 'outline', text: JSON.stringify(members) }]);
  expect(searches).toBeLessThan(10);
});

test('a list may nest 256 levels, and no more', () => {
  const nested = (levels) => `{"items":[${'{"a":'.repeat(levels - 2)}1${'}'.repeat(levels - 2)}]}`;
  expect(partsOf([nested(256)]).at(-1).type).toBe('outline');
  expect(partsOf([nested(257)]).at(-1).text).toMatch(/deeper than 256 levels/);
});
