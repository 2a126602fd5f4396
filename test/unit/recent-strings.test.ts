import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { RecentStrings } from '../../src/json/recent-strings.js';
import { share } from '../../src/json/share.js';

test('a string is found again, unless it is short or long', () => {
  const strings = new RecentStrings();
  const twice = (value) => [strings.copyOf(value), strings.copyOf(value)];
  expect(twice('2026-01-01T00:00:00Z')).toEqual([undefined, '2026-01-01T00:00:00Z']);
  for (const value of ['Running', 'x'.repeat(129), 5, null])
    expect(twice(value)).toEqual([undefined, undefined]);
});

test('strings that meet in one slot are not mistaken for each other', () => {
  const sameEnd = fc.constantFrom('a', 'b', 'c').map((start) => `${start}-same-ending`);
  const strings = new RecentStrings();
  const copyOf = vi.spyOn(strings, 'copyOf');
  fc.assert(
    fc.property(fc.dictionary(fc.string(), sameEnd), (map) => {
      const text = JSON.stringify({ list: [map] });
      expect(JSON.stringify(share(undefined, JSON.parse(text), 5, strings))).toBe(text);
    }),
    { seed: 20_240_101, numRuns: 50 },
  );
  expect(copyOf).toHaveReturnedWith('a-same-ending');
});
