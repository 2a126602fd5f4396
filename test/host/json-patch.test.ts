import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { validateGuardedJsonPatch } from '../../src/host/index.js';
import { fromPointer, toPointer } from '../../src/json/pointer.js';
import { readPath } from '../../src/index.js';
import { LAST_APPLIED, STORED, accepts, machineryOf } from './support/patches.js';

const check = (path, value = null) => ({ op: 'test', path, value });
const add = (path, value: unknown = 'new') => ({ op: 'add', path, value });
const remove = (path) => ({ op: 'remove', path });
const UID = check('/metadata/uid', 'u1');
const APPLIED = toPointer(['metadata', 'annotations', LAST_APPLIED]);
const validate = (operations, resource = 'configmaps') =>
  validateGuardedJsonPatch(JSON.stringify(operations), { resource });

describe('validateGuardedJsonPatch', () => {
  test.each([
    ['a changed field', [check('/data/a~1b', 'old'), add('/data/a~1b')], [['data', 'a/b']]],
    ['a removed field', [check('/data/a', 'old'), remove('/data/a')], [['data', 'a']]],
    ['a whole list', [check('/spec/l', [1]), add('/spec/l', [2])], [['spec', 'l']]],
    ['a field below a tested map', [check('/data', { a: 'old' }), remove('/data/a')], [['data', 'a']]],
    ['a replaced map, as a whole', [check('/data', { a: 'old' }), add('/data', { b: '' })], [['data']]],
    ['a new map, by its fields', [check('/data'), add('/data', { a: '' })], [['data', 'a']]],
    [
      'the first annotation',
      [check('/metadata/annotations'), add('/metadata/annotations', { note: 'hi' })],
      [['metadata', 'annotations', 'note']],
    ],
  ])('takes %s', (_, operations, paths) => {
    expect(validate([UID, ...operations])).toEqual(paths);
  });

  test.each([
    [{}, /list of operations/],
    [[], /metadata\/uid/],
    [[check('/data/a'), add('/data/a')], /metadata\/uid/],
    [[check('/metadata/uid', '')], /metadata\/uid/],
    [[check('/metadata/uid')], /metadata\/uid/],
    [[UID, add('/data/a')], /writes data\.a without testing/],
    [[UID, check('/data/a'), add('/data', {})], /without testing/],
    [[UID, check('/data/a'), add('/data/ab')], /without testing/],
    [[UID, add('/data/a'), check('/data/a', 'new')], /before the first write/],
    [[UID, check('/data/a'), { op: 'copy', from: '/data/b', path: '/data/a' }], /must be a test/],
    [[UID, check('/data/a'), { op: 'move', from: APPLIED, path: '/data/a' }], /must be a test/],
    [[UID, { op: 'test', path: '/data/a' }, add('/data/a')], /exactly these members/],
    [[UID, { ...check('/data/a'), Path: '/other' }], /exactly these members/],
    [[UID, null], /Operation 1/],
    ...['', '/', 'data', '/metadata//managedFields', '/a~2'].map((path) => [
      [UID, check(path), add(path)],
      /Pointer/,
    ]),
    [[UID, check('/a'.repeat(257))], /deeper than 256/],
    [[UID, check(APPLIED, '{}'), remove(APPLIED)], /last-applied/],
    [[UID, check('/metadata/annotations', {}), add('/metadata/annotations', { a: '' })], /last-applied/],
    [
      [UID, check('/metadata/annotations'), add('/metadata/annotations', { [LAST_APPLIED]: '' })],
      /last-applied/,
    ],
    [[UID, check('/metadata/managedFields/0', {}), remove('/metadata/managedFields/0')], /managedFields/],
    [[UID, check('/metadata', {}), remove('/metadata')], /managedFields/],
    [[UID, remove('/metadata/uid')], /must not write metadata\.uid/],
    [Array(10_001).fill(UID), /10000 operations/],
  ])('refuses case %#', (operations, message) => {
    expect(() => validate(operations)).toThrow(message as RegExp);
  });

  test("a Secret's stringData is guarded by its data", () => {
    const write = [check('/stringData'), add('/stringData', { a: 'x', b: 'y' })];
    const paths = [
      ['stringData', 'a'],
      ['stringData', 'b'],
    ];
    expect(validate([UID, check('/data/a', 'eA=='), check('/data/b'), ...write], 'secrets')).toEqual(paths);
    expect(validate([UID, check('/data'), ...write], 'secrets')).toEqual(paths);
    expect(() => validate([UID, check('/data/a'), ...write], 'secrets')).toThrow(/writes data\.b without/);
    const behindAValue = [check('/data/a'), check('/stringData', {}), add('/stringData', { b: 'y' })];
    expect(() => validate([UID, ...behindAValue], 'secrets')).toThrow(/writes data without/);
    expect(validate([UID, ...write], 'widgets')).toEqual(paths);
  });
});

/** Applies a patch to maps as the API server does, or gives undefined where that refuses. */
function apply(object, operations) {
  const result = structuredClone(object);
  for (const { op, path, value } of operations) {
    const keys = fromPointer(path);
    const [parent, key] = [readPath(result, keys.slice(0, -1)) as any, keys.at(-1)];
    if (typeof parent !== 'object') return undefined;
    if (op === 'test' && !isDeepStrictEqual(parent[key] ?? null, value)) return undefined;
    if (op === 'remove') delete parent[key];
    if (op === 'add') parent[key] = structuredClone(value);
  }
  return result;
}

test('no accepted JSON Patch changes machinery, or a value that its author had not seen', () => {
  const FIELDS = ['/data/a', '/data/b', '/data/c', '/metadata/annotations/note'];
  const pointer = fc.constantFrom(
    ...FIELDS,
    '/data',
    '/metadata',
    '/metadata/annotations',
    '/metadata/managedFields',
    APPLIED,
  );
  const value = fc.constantFrom<unknown>(
    'new',
    {},
    { a: 'new' },
    { note: 'new' },
    { [LAST_APPLIED]: 'new' },
    undefined,
  );
  const objects = fc.constantFrom<any>(
    STORED,
    { ...STORED, data: { a: 'theirs', b: 'old', c: 'theirs' } },
    { metadata: { uid: 'u1', managedFields: [{}] } },
    { ...STORED, metadata: { ...STORED.metadata, uid: 'u2' } },
  );
  const steps = fc.array(fc.record({ tested: fc.option(pointer, { freq: 2 }), written: pointer, value }), {
    minLength: 1,
    maxLength: 2,
  });
  const at = (object, path) => readPath(object, fromPointer(path));
  let applied = 0;
  fc.assert(
    fc.property(objects, objects, steps, (seen, stored, steps) => {
      const operations = [
        check('/metadata/uid', seen.metadata.uid),
        ...steps.map(({ tested, written }) => check(tested ?? written, at(seen, tested ?? written))),
        ...steps.map(({ written, value }) => (value === undefined ? remove(written) : add(written, value))),
      ];
      const result = accepts(() => validate(operations)) && apply(stored, operations);
      if (!result) return;
      applied++;
      expect(stored.metadata.uid).toBe(seen.metadata.uid);
      expect(machineryOf(result)).toEqual(machineryOf(stored));
      for (const field of FIELDS) {
        if (at(result, field) !== at(stored, field)) expect(at(stored, field)).toBe(at(seen, field));
      }
    }),
    { numRuns: 20_000 },
  );
  expect(applied).toBeGreaterThan(300);
});
