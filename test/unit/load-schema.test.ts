import { firstValueFrom, of } from 'rxjs';
import { expect, test } from 'vitest';
import { loadSchema, nativeSource } from '../../src/index.js';
import { head } from '../support/editor-rig.js';

const KIND = 'x-kubernetes-group-version-kind';
const kind = { group: 'example.com', version: 'v1', kind: 'Widget' };
const scope = { group: 'example.com', version: 'v1', resource: 'widgets' };
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });

const documentOf = (properties, schemas = {}) => ({
  paths: { '/apis/example.com/v1/widgets': { get: { [KIND]: kind } } },
  components: {
    schemas: {
      List: { [KIND]: [{ ...kind, kind: 'WidgetList' }] },
      Widget: { [KIND]: [kind], properties },
      ...schemas,
    },
  },
});

function load(document): Promise<any> {
  const transport = () => of(head(), JSON.stringify(document));
  return firstValueFrom(loadSchema(nativeSource({ proxy: '', scope, transport })));
}

test('references are resolved, and what stands beside one wins', async () => {
  const { properties } = await load(
    documentOf(
      { wrapped: { allOf: [ref('Size')], description: 'here' }, bare: { additionalProperties: ref('Size') } },
      { Size: { type: 'string', description: 'there' } },
    ),
  );
  expect(properties).toEqual({
    wrapped: { type: 'string', description: 'here' },
    bare: { additionalProperties: { type: 'string', description: 'there' } },
  });
  expect(Object.isFrozen(properties.bare.additionalProperties)).toBe(true);
});

test('a schema that contains itself, or names a missing one, allows anything there', async () => {
  const { properties } = await load(documentOf({ self: ref('Widget'), missing: ref('constructor') }));
  expect(properties).toEqual({ self: {}, missing: {} });
});

const chain = (length, link) =>
  Object.fromEntries(Array.from({ length }, (_, index) => [`S${index}`, link(ref(`S${index + 1}`))]));

test('a schema that doubles at each of 60 levels is shared, not expanded', async () => {
  const { properties } = await load(
    documentOf(
      ref('S0'),
      chain(60, (next) => ({ a: next, b: next })),
    ),
  );
  expect(properties.a.a === properties.b.a).toBe(true);
});

test.for([
  [
    'an endless chain',
    documentOf(
      ref('S0'),
      chain(20_000, (next) => next),
    ),
    'TOO_LARGE',
  ],
  ['a document without the resource', { ...documentOf({}), paths: {} }, 'NOT_FOUND'],
  ['something else', { kind: 'Status' }, 'UNEXPECTED_RESPONSE'],
])('%s is an error', ([, document, code]) => expect(load(document)).rejects.toMatchObject({ code }));
