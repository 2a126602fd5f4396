import { describe, expect, it } from 'vitest';
import { matchesSelector } from '../../src/index.js';

// What selectors select is in the contract suite, where the real API server has the last word.
describe('matchesSelector', () => {
  const expression = (fields) => ({ matchExpressions: [{ key: 'app', ...fields }] });

  it.each([undefined, null, {}])('takes labels of %j as none', (labels) => {
    expect(
      ['', '!app', 'app!=web', 'app', 'toString', 'app>1'].map((text) => matchesSelector(text, labels)),
    ).toEqual([...[true, true, true], ...[false, false, false]]);
  });

  it('compares integers beyond 2^53 exactly', () => {
    expect(matchesSelector('n>9007199254740992', { n: '9007199254740993' })).toBe(true);
  });

  it.each([
    ['app=web,', 'expected a label key, but found the end'],
    ['app=web tier=front', 'expected "," or the end, but found "tier"'],
    ['app: web', 'expected =, !=, in, notin, > or < after "app:", but found "web"'],
    ['app in web', 'expected "(", but found "web"'],
    ['app in (web', 'expected "," or ")", but found the end'],
    ['app=\u201cweb\u201d', '"\\u201cweb\\u201d" is not a label value'],
    ['\ufeffapp', '"\\ufeffapp" is not a label key'],
    ['rank>high', '> and < need a whole number, not "high"'],
    [undefined, 'expected text, or { matchLabels, matchExpressions }'],
    [{ app: 'web' }, '"app" is no part of one. Put plain labels under matchLabels'],
    [{ matchLabels: 'app=web' }, 'matchLabels must be a map'],
    [{ matchLabels: { port: 80 } }, 'a value of type number is not a label value'],
    [{ matchExpressions: {} }, 'matchExpressions must be a list'],
    [expression({ operator: 'in', values: ['a'] }), '"in" is not In, NotIn, Exists or DoesNotExist'],
    [expression({ operator: 'In' }), 'In needs at least one value for "app"'],
    [expression({ operator: 'In', values: 'web' }), 'values must be a list'],
    [expression({ operator: 'Exists', values: ['a'] }), 'Exists takes no values for "app"'],
  ])('refuses %j', (selector: any, reason) => {
    const error = { code: 'INVALID_ARGUMENT', message: `Invalid label selector: ${reason}.` };
    expect(() => matchesSelector(selector, {})).toThrow(expect.objectContaining(error));
  });
});
