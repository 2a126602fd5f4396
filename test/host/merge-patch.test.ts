import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { validateNativeMergePatch } from '../../src/host/index.js';
import { parseStrictJson } from '../../src/host/shared/strict-json.js';
import { applyMergePatch } from '../../src/json/merge-patch.js';
import { LAST_APPLIED, STORED, accepts, machineryOf } from './support/patches.js';

const patchWith = (metadata, rest = {}) =>
  JSON.stringify({ metadata: { uid: 'u1', resourceVersion: '7', ...metadata }, ...rest });
const GUARD = '"metadata":{"uid":"u1","resourceVersion":"7"}';

describe('validateNativeMergePatch', () => {
  test('returns the paths that a patch writes, from text or bytes', () => {
    const body = patchWith({ annotations: { note: null } }, { spec: { list: [{ a: 1 }], empty: {} } });
    const paths = [
      ['metadata', 'annotations', 'note'],
      ['spec', 'list'],
      ['spec', 'empty'],
    ];
    expect(validateNativeMergePatch(body)).toEqual(paths);
    expect(validateNativeMergePatch(new TextEncoder().encode(body))).toEqual(paths);
  });

  test('takes special and repeated words where they are harmless', () => {
    const body = `{${GUARD},"data":{"__proto__":"a\\":\\\\","managedFields":"{\\"a\\":1,\\"a\\":2}"},"l":[{"a":1},{"a":2}]}`;
    expect(validateNativeMergePatch(body)).toEqual([['data', '__proto__'], ['data', 'managedFields'], ['l']]);
    expect(validateNativeMergePatch(patchWith({ annotations: {} }))).toEqual([]);
  });

  test.each([
    ...['', null, '0', '00', '+0', 0, 7, {}, undefined].map((resourceVersion) => [
      patchWith({ resourceVersion }),
      /metadata\.resourceVersion/,
    ]),
    ...['', null, 1, undefined].map((uid) => [patchWith({ uid }), /metadata\.uid/]),
    ['{"Metadata":{"uid":"u1","resourceVersion":"7"}}', /metadata\.uid/],
    ['{"metadata":{"uid":"u1","resourceversion":"7"}}', /metadata\.resourceVersion/],
    ...[null, [], [{}], {}].map((managedFields) => [patchWith({ managedFields }), /managedFields/]),
    ...[null, [], 'text', { [LAST_APPLIED]: null }, { [LAST_APPLIED]: '{}' }].map((annotations) => [
      patchWith({ annotations }),
      /last-applied/,
    ]),
    ['{"metadata":{"uid":"u1","resourceVersion":"7","\\u006danagedFields":null}}', /managedFields/],
    [`{${GUARD},"metadata":{}}`, /duplicate key/],
    [`{"metadata":{}, "\\u006detadata" \n:{"uid":"u1","resourceVersion":"7"}}`, /duplicate key/],
    [`{${GUARD},"a":[{"b":1,"c":{},"b":2}]}`, /duplicate key/],
    [`{${GUARD},"\\ud800":1,"\\ud801":2}`, /duplicate key/],
    ...['[]', 'null', '"text"'].map((body) => [body, /JSON object/]),
    ...['', '{', ':', `{${GUARD}}{}`, `\uFEFF{${GUARD}}`].map((body) => [body, /not valid JSON/]),
    [Buffer.from([0x22, 0xff, 0x22]), /UTF-8/],
    [JSON.parse(patchWith({})), /text or bytes/],
  ])('refuses %s', (body, message) => {
    expect(() => validateNativeMergePatch(body as string)).toThrow(message as RegExp);
  });

  test('takes 256 levels and no more', () => {
    const nested = (levels) => `{${GUARD},"a":${'['.repeat(levels - 1)}${']'.repeat(levels - 1)}}`;
    expect(validateNativeMergePatch(nested(256))).toEqual([['a']]);
    expect(() => validateNativeMergePatch(nested(257))).toThrow(/deeper than 256/);
  });

  test('refuses a deep or an oversized body without building any value', () => {
    const parse = vi.spyOn(JSON, 'parse');
    onTestFinished(() => parse.mockRestore());
    expect(() => validateNativeMergePatch('['.repeat(3_000_000))).toThrow(/deeper than 256/);
    expect(() => validateNativeMergePatch(`"${'é'.repeat(2 ** 21)}"`)).toThrow(/larger than 3 MiB/);
    expect(parse).not.toHaveBeenCalled();
  });

  test('refuses a body whose paths would take far more memory than it does', () => {
    const wide = JSON.stringify(Object.fromEntries(Array.from({ length: 100_000 }, (_, key) => [key, 0])));
    expect(validateNativeMergePatch(`{${GUARD},"data":${wide}}`)).toHaveLength(100_000);
    const deep = `{${GUARD},"a":${'{"a":'.repeat(250)}${wide}${'}'.repeat(251)}`;
    expect(() => validateNativeMergePatch(deep)).toThrow(/too many fields/);
  });
});

describe('properties', () => {
  // Bodies are built as text, so that they can hold duplicate and escaped keys.
  const objectOf = (members) =>
    members.map((entries) => `{${entries.map(([key, value]) => `"${key}":${value}`).join()}}`);
  const some = (keys, values) => fc.array(fc.tuple(fc.constantFrom(...keys), values), { maxLength: 2 });
  const scalar = fc.constantFrom('null', '""', '"0"', '"00"', '"7"', '"u1"', '0', '[]', '[{}]', '{}');
  const annotations = objectOf(some([LAST_APPLIED, LAST_APPLIED.replace('/', '\\/'), 'note'], scalar));
  const metadata = objectOf(
    fc
      .tuple(
        fc.oneof({ arbitrary: fc.constant('"u1"'), weight: 5 }, scalar),
        fc.oneof({ arbitrary: fc.constant('"7"'), weight: 5 }, scalar),
        some(
          ['annotations', 'labels', 'managedFields', 'managed\\u0046ields', 'resourceVersion', 'Uid'],
          fc.oneof(scalar, annotations),
        ),
      )
      .map(([uid, version, more]) => [['uid', uid], ['resourceVersion', version], ...more]),
  );
  const bodies = objectOf(
    fc
      .tuple(
        metadata,
        some(['data', 'spec', 'Metadata', '__proto__', 'metadata'], fc.oneof(scalar, metadata)),
      )
      .map(([first, more]) => [['metadata', first], ...more]),
  );

  test('no accepted patch is unconditional or changes machinery', () => {
    const counts = { accepted: 0, refused: 0 };
    fc.assert(
      fc.property(bodies, (body: string) => {
        if (!accepts(() => validateNativeMergePatch(body))) return void counts.refused++;
        counts.accepted++;
        const patch = JSON.parse(body);
        expect(patch.metadata.uid).toMatch(/./);
        expect(patch.metadata.resourceVersion).toMatch(/[^0]/);
        expect(machineryOf(applyMergePatch(STORED, patch))).toEqual(machineryOf(STORED));
      }),
      { numRuns: 10_000 },
    );
    expect(Math.min(counts.accepted, counts.refused)).toBeGreaterThan(1000);
  });

  test('strict parsing agrees with JSON.parse on everything that JSON.stringify writes', () => {
    fc.assert(
      fc.property(fc.jsonValue({ stringUnit: fc.constantFrom(...'a"\\:{[]},é') }), (value) => {
        const text = JSON.stringify(value, null, 1);
        expect(parseStrictJson(text)).toEqual(JSON.parse(text));
      }),
      { numRuns: 2000 },
    );
  });
});
