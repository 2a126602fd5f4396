import fc from 'fast-check';
import { NEVER, of } from 'rxjs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LiveResourceStore, machineryPaths, nativeSource } from '../../src/index.js';
import { without } from '../../src/streams/native/omit.js';
import { parserOmitting } from '../../src/streams/native/skip-managed-fields.js';
import { frame, listBody, objectAt } from '../support/watch-wire.js';

// The texts are put together by hand, since JSON.stringify repeats no key and spells each in one way only.
const misleading = [
  '"',
  '\\',
  '[',
  ']',
  '}',
  ',',
  ':',
  '\0',
  '\\u0000',
  '"managedFields":[',
  'managedFields',
];
const text = fc.string({ unit: fc.constantFrom(...misleading), maxLength: 3 }).map((s) => JSON.stringify(s));
const field = fc.oneof(
  { weight: 6, arbitrary: fc.constant('"managedFields":') },
  fc.constantFrom('"managedFields" : ', '"managed\\u0046ields":', '"x\\"managedFields":'),
);
const key = fc.oneof(
  field,
  fc.constantFrom('"metadata":', '"object":'),
  text.map((name) => `${name}:`),
);
const memberOf = (key, value) => fc.tuple(key, value).map((parts) => parts.join(''));
const { value, list } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, fc.constantFrom('0', 'null', '"\\u0000"'), text, tie('list'), tie('map')),
  list: fc.array(tie('value'), { maxLength: 2 }).map((items) => `[${items.join()}]`),
  map: fc.array(memberOf(key, tie('value')), { maxLength: 2 }).map((members) => `{${members.join()}}`),
})) as any;

const others = fc.array(memberOf(key, value), { maxLength: 1 });
const mapAround = (key, inner) =>
  fc.tuple(others, memberOf(key, inner), others).map((members) => `{${members.flat().join()}}`);
const object = mapAround(fc.constant('"metadata":'), mapAround(field, fc.oneof(list, list, value)));

test.each([
  ['an item', [], object],
  ['a frame', ['object'], mapAround(fc.constant('"object":'), object)],
])('skipping in %s gives what parsing it whole and dropping the field does', (_name, at, texts) => {
  const parse = parserOmitting(machineryPaths, at);
  const dropped = [[...at, 'metadata', 'managedFields']];
  const seen = { skipped: 0, parsedWhole: 0 };
  fc.assert(
    fc.property(texts, (text) => {
      const [fast, whole] = [parse(text), JSON.parse(text)];
      seen[JSON.stringify(fast) === JSON.stringify(whole) ? 'parsedWhole' : 'skipped']++;
      // As text, so that the order of keys counts too.
      expect(JSON.stringify(without(fast, dropped))).toBe(JSON.stringify(without(whole, dropped)));
    }),
    { seed: 20_240_101, numRuns: 3000 },
  );
  expect(Math.min(seen.skipped, seen.parsedWhole)).toBeGreaterThan(200);
});

test.each([
  ['a bracket in a string', '{"metadata":{"managedFields":[{"f:a[0]":{}}],"name":"a"}}'],
  ['an inner list', '{"metadata":{"managedFields":[{"a":[1]}],"name":"a"}}'],
  [
    'a template that comes first',
    '{"spec":{"metadata":{"managedFields":[1]}},"metadata":{"managedFields":[]}}',
  ],
  ['a forged mark', '{"spec":{"managedFields":[1]},"metadata":{"managedFields":"\\u0000"}}'],
])('%s is parsed whole', (_name, text) => {
  expect(parserOmitting(machineryPaths, [])(text)).toEqual(JSON.parse(text));
});

test.each([
  [machineryPaths, 0],
  [[['metadata', 'managedFields', 'x']], 2],
  [undefined, 2],
])('with omit %j, JSON.parse sees the field %i times in a list and an event', (omit, times) => {
  const managed = (short) => {
    const object = objectAt(short);
    return { ...object, metadata: { ...object.metadata, managedFields: [{ manager: 'kubelet' }] } };
  };
  const answers = [listBody('5', [managed('a@5')]), frame('MODIFIED', managed('a@6'))];
  const transport = () => (answers.length > 0 ? of({ status: 200, headers: {} }, answers.shift()) : NEVER);
  const parse = vi.spyOn(JSON, 'parse');
  onTestFinished(() => parse.mockRestore());
  const scope = { version: 'v1', resource: 'configmaps' };
  const store = new LiveResourceStore(nativeSource({ proxy: '', scope, transport, omit }));
  store.close();
  expect(parse.mock.calls.filter(([text]) => text.includes('kubelet'))).toHaveLength(times);
  expect(store.snapshot.objects).toEqual([times > 0 ? managed('a@6') : objectAt('a@6')]);
});
