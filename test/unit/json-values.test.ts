import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { equal } from '../../src/json/equal.js';
import { applyMergePatch, mergePatchBetween } from '../../src/json/merge-patch.js';
import { fromPointer, toPointer } from '../../src/json/pointer.js';
import { deepFreeze, share } from '../../src/json/share.js';

// Few keys and leaves, so that two random values often have parts in common.
const key = fc.constantFrom('a', 'f:b', '0', 'length', '__proto__', 'constructor');
const valuesWith = (...leaves) =>
  fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, fc.constantFrom(...leaves), tie('list'), tie('map'), tie('map')),
    list: fc.array(tie('value'), { maxLength: 2 }),
    map: fc.array(fc.tuple(key, tie('value')), { maxLength: 3 }).map(Object.fromEntries),
  })) as any;
const anyValue = valuesWith(0, 1, '', '1', false, null).value;
const mapWithoutNull = valuesWith(0, 1, '', '1', false).map;

function check(arbitraries, holds) {
  const property = fc.property(fc.tuple(...arbitraries), (values: unknown[]): void => holds(...values));
  fc.assert(property, { seed: 20_240_102, numRuns: 2000 });
}

const copy = (value) => JSON.parse(JSON.stringify(value));
const isNode = (value) => typeof value === 'object' && value !== null;

/** Text that is the same for equal values, made without the code under test. */
function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (!isNode(value)) return JSON.stringify(value);
  return `{${Object.keys(value)
    .sort()
    .map((name) => `${name}:${canonical(value[name])}`)}}`;
}

/** Each map and list of `next`, with what `previous` holds in the same place. */
function* pairs(previous, next) {
  if (!isNode(next)) return;
  yield [previous, next];
  const alike = isNode(previous) && Array.isArray(previous) === Array.isArray(next);
  for (const [name, value] of Object.entries(next)) {
    yield* pairs(alike && Object.hasOwn(previous, name) ? previous[name] : undefined, value);
  }
}

test('equal agrees with a comparison of canonical text', () => {
  check([anyValue, anyValue], (a, b) => {
    expect(equal(a, b)).toBe(canonical(a) === canonical(b));
    expect(equal(a, copy(a))).toBe(true);
  });
});

describe('share', () => {
  test.each([
    ['a fresh value', copy],
    ['a frozen value', (value) => deepFreeze(copy(value))],
  ])('gives the content of %s, frozen throughout, with every equal part reused', (_name, prepare) => {
    check([anyValue, anyValue, anyValue], (a, b, common) => {
      const previous = deepFreeze(copy({ changed: a, common }));
      const shared = share(previous, prepare({ changed: b, common }));
      expect(canonical(shared)).toBe(canonical({ changed: b, common }));
      for (const [before, node] of pairs(previous, shared)) {
        expect(Object.isFrozen(node)).toBe(true);
        expect([Object.prototype, Array.prototype]).toContain(Object.getPrototypeOf(node));
        expect(node === before).toBe(canonical(node) === canonical(before));
      }
    });
  });

  test('a change to one empty map of a clone changes no other', () => {
    const clone = structuredClone(deepFreeze({ securityContext: {}, containers: [{ resources: {} }, {}] }));
    Object.assign(clone.securityContext, { runAsNonRoot: true });
    expect(clone.containers).toEqual([{ resources: {} }, {}]);
  });

  test('the empty maps of managedFields are all one', () => {
    const { fieldsV1 } = deepFreeze({ fieldsV1: { '.': {}, 'f:data': { 'f:key': {} } } });
    expect(fieldsV1['f:data']['f:key']).toBe(fieldsV1['.']);
  });
});

describe('merge patches', () => {
  test('applying the patch between two objects to the first gives the second, and changes neither', () => {
    check([mapWithoutNull, mapWithoutNull], (a, b) => {
      const [from, to] = [deepFreeze(copy(a)), deepFreeze(copy(b))];
      const sent = deepFreeze(copy(mergePatchBetween(from, to)));
      expect(canonical(applyMergePatch(from, sent))).toBe(canonical(to));
    });
  });

  test('a patch names exactly the keys that differ', () => {
    check([mapWithoutNull, mapWithoutNull], (a, b) => {
      const at = (map, name) => (Object.hasOwn(map, name) ? canonical(map[name]) : undefined);
      const differing = Object.keys({ ...a, ...b }).filter((name) => at(a, name) !== at(b, name));
      expect(Object.keys(mergePatchBetween(a, b))).toEqual(differing);
    });
  });

  test('applying a patch twice is applying it once', () => {
    check([anyValue, anyValue], (target, patch) => {
      const once = applyMergePatch(target, patch);
      expect(canonical(applyMergePatch(once, patch))).toBe(canonical(once));
    });
  });

  test.each([
    [{ a: { b: 1 } }, {}, { a: null }],
    [{}, { a: {} }, { a: {} }],
    [{ a: 'x' }, { a: '' }, { a: '' }],
    [{ a: [1, 2] }, { a: [1] }, { a: [1] }],
    [{ a: null }, {}, {}],
  ])('from %j to %j is %j', (from, to, patch) => {
    expect(mergePatchBetween(from, to)).toEqual(patch);
  });
});

test('a JSON Pointer gives back its keys', () => {
  check([fc.array(fc.string({ unit: fc.constantFrom('~', '/', '0', '1', 'a') }))], (keys) => {
    expect(fromPointer(toPointer(keys))).toEqual(keys);
  });
});
