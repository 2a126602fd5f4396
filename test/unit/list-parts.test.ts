import fc from 'fast-check';
import { from } from 'rxjs';
import { expect, test, vi } from 'vitest';
import { MAX_FRAME_CHARS } from '../../src/api/framing/limits.js';
import { splitList } from '../../src/api/framing/list-parts.js';
import { machineryPaths, without } from '../../src/streams/native/omit.js';
import { parserOmitting } from '../../src/streams/native/skip-managed-fields.js';
import { cutAt, cuts } from '../support/pieces.js';

/** The parts of some pieces, and last the error's message, if there is one. */
function partsOf(pieces, parse?) {
  const seen = [];
  splitList(from<any[]>(pieces), parse).subscribe({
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

test('guessing where items end gives the same parts, also when what is inside them begins as they do', () => {
  const { item } = fc.letrec((tie) => ({
    inner: fc.oneof({ maxDepth: 2 }, fc.constant([]), fc.array(tie('item'), { maxLength: 2 })),
    item: fc
      .tuple(word, tie('inner'), tie('inner'))
      .map(([name, managedFields, spec]) => ({ metadata: { name, managedFields }, spec })),
  })) as any;
  const parse = parserOmitting(machineryPaths, []);
  const seen = { guessed: 0, walked: 0 };
  fc.assert(
    fc.property(fc.array(fc.oneof(item, item, item, map), { maxLength: 5 }), cuts, (items, positions) => {
      const pieces = cutAt(JSON.stringify({ items, after: items }), positions);
      const parts = partsOf(pieces, parse);
      expect(parts.map(({ type, text }) => ({ type, text }))).toEqual(partsOf(pieces));
      for (const { text, value } of parts.filter(({ type }) => type === 'item')) {
        seen[value ? 'guessed' : 'walked']++;
        if (value) expect(without(value, machineryPaths)).toEqual(without(JSON.parse(text), machineryPaths));
      }
    }),
    { seed: 20_240_101, numRuns: 400 },
  );
  expect(Math.min(seen.guessed, seen.walked)).toBeGreaterThan(30);
});

test('a wrong guess of an end and a wrong guess of what to skip do not add up to an item', () => {
  const decoy = '{"metadata":{"name":"b"}}';
  const item = `{"metadata":{"name":"a","managedFields":[{"a":{"b":[1]}},${decoy}]}}`;
  const parts = partsOf([`{"items":[${item}]}`], parserOmitting(machineryPaths, []));
  expect(parts[1]).toEqual({ type: 'item', text: item });
});

test('a piece in which every guess would fail is parsed no more than once', () => {
  const inner = { metadata: { name: 'b' } };
  const items = Array(100).fill({ metadata: { name: 'a' }, spec: [inner, inner] });
  const parse = vi.fn(JSON.parse);
  expect(partsOf([JSON.stringify({ items })], parse)).toHaveLength(102);
  expect(parse).toHaveBeenCalledTimes(1);
});
