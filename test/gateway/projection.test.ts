import fc from 'fast-check';
import { firstValueFrom, from, toArray } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { LAST_APPLIED } from '../../src/api/kubernetes/machinery.js';
import { parseExact, stringifyExact } from '../../src/host/gateway/exact-json.js';
import { project } from '../../src/host/gateway/project.js';
import { projectEvents } from '../../src/host/gateway/project-events.js';
import { revise } from '../../src/host/gateway/revisions.js';
import { viewOf } from '../../src/host/gateway/view.js';
import { bodyOf } from '../../src/host/gateway/wire.js';
import { deepFreeze } from '../../src/json/share.js';
import { fieldsOf, objectAt } from './support/objects.js';

const SECRETS = { resource: 'secrets' };
const WIDGETS = { group: 'example.com', resource: 'widgets' };

function shown(fields, view) {
  const { object, withheld } = project(deepFreeze(objectAt('a@1', fields)), view);
  return { object, pointers: withheld.map(({ pointer }) => pointer) };
}

describe('projections', () => {
  const metadata = { managedFields: [{}], annotations: { [LAST_APPLIED]: '{}' }, labels: {} };
  const [data, status] = [{ b: 'Yg==', 'a/~': 'YQ==', B: '' }, { ready: true }];
  const pointers = ['/data/B', '/data/a~1~0', '/data/b'];

  test.each([
    ['krm-raw/v1', { data, status }, []],
    ['krm-full/v1', { status }, pointers],
    ['krm-spec/v1', {}, pointers],
  ])('%s', (projection: any, left, expected) => {
    expect(shown({ metadata, data, status }, viewOf(SECRETS, projection))).toStrictEqual({
      object: objectAt('a@1', { metadata: { labels: {} }, ...left }),
      pointers: expected,
    });
  });

  test('the scope decides what is a Secret, not the kind', () => {
    expect(shown({ kind: 'ConfigMap', data }, viewOf(SECRETS, 'krm-full/v1')).pointers).toEqual(pointers);
    const custom = viewOf({ group: 'example.com', resource: 'secrets' }, 'krm-full/v1');
    expect(shown({ kind: 'Secret', data }, custom).object.data).toEqual(data);
  });

  test('__proto__ is a key like any other', () => {
    const fields = JSON.parse('{"__proto__":{"x":1},"data":{"__proto__":"x"}}');
    const { object, pointers } = shown(fields, viewOf(SECRETS, 'krm-full/v1'));
    expect(pointers).toEqual(['/data/__proto__']);
    expect(JSON.stringify(object)).toContain('"__proto__":{"x":1}');
  });
});

describe("the host's redactions", () => {
  test.each([
    ['a field', '/spec/key', { key: 1, size: 2 }, { size: 2 }, ['/spec/key']],
    ['a whole map', '/spec/db', { db: { key: 1 }, size: 2 }, { size: 2 }, ['/spec/db']],
    ['the maps it empties', '/spec/db/key', { db: { key: 1 } }, undefined, ['/spec/db/key']],
    ['nothing where there is nothing', '/spec/db/key', { db: {} }, { db: {} }, []],
    [
      'a field of each item',
      '/spec/*/key',
      [{ key: 1 }, { key: 2, n: 3 }, null],
      [{}, { n: 3 }, null],
      ['/spec/0/key', '/spec/1/key'],
    ],
    ['a list in place of its item', '/spec/keys/1', { keys: [1, 2], n: 3 }, { n: 3 }, ['/spec/keys']],
    ['a list of lists', '/spec/*/*', [[1]], undefined, ['/spec']],
    ['a value that should have had keys', '/spec/db/*', { db: 'key', n: 3 }, { n: 3 }, ['/spec/db']],
  ])('take out %s', (_, pointer, spec, left, pointers) => {
    const result = shown({ spec }, viewOf(WIDGETS, 'krm-raw/v1', [pointer]));
    expect([result.object.spec, result.pointers]).toEqual([left, pointers]);
  });

  test.each(['spec.key', '', '/', '/spec/', '/a~2', '/metadata', '/*', '/metadata/*', '/kind'])(
    'refuse %j',
    (pointer) => {
      expect(() => viewOf(WIDGETS, 'krm-full/v1', [pointer])).toThrow(/^redact /);
    },
  );
});

describe('revisions and suppression', () => {
  const secret = (version, fields) => ({ type: 'modified', object: objectAt(`a@${version}`, fields) });
  async function changes(...events) {
    const operator = projectEvents(viewOf(SECRETS, 'krm-spec/v1'), {
      type: 'reset',
      body: bodyOf({ target: '' }),
    });
    const all = await firstValueFrom(from(events).pipe(operator, toArray()));
    return all
      .map(fieldsOf)
      .map(({ type, redacted = [] }) => [type, ...redacted.map(({ rev }) => rev)].join(' '));
  }

  test('only a change to the hidden value raises its revision', async () => {
    const versions = [
      { a: '1', b: '1' },
      { b: '1', a: '1' },
      { a: '2', b: '1' },
      { a: '1', b: '1' },
    ];
    expect(await changes(...versions.map((data, index) => secret(index + 1, { data })))).toEqual([
      'added 1 1',
      'suppressed 1 1',
      'modified 2 1',
      'modified 3 1',
    ]);
  });

  test('a key that comes back does not reuse a revision', async () => {
    const events = [secret(1, { data: { a: '1' } }), secret(2, {}), secret(3, { data: { a: '2' } })];
    expect(await changes(...events)).toEqual(['added 1', 'modified', 'modified 2']);
  });

  test('a snapshot is complete, and shows a rotation that the watch missed', async () => {
    const snapshot = (value) => [{ type: 'reset' }, secret(1, { data: { a: value } }), { type: 'synced' }];
    const all = await changes(...snapshot('1'), ...snapshot('1'), ...snapshot('2'));
    expect(all.filter((change) => change.startsWith('added'))).toEqual(['added 1', 'added 1', 'added 2']);
  });

  test('what a projection removes causes no event', async () => {
    const noise = {
      status: { n: 1 },
      metadata: { managedFields: [{}], annotations: { [LAST_APPLIED]: 'x' } },
    };
    expect(await changes(secret(1, {}), secret(2, noise))).toEqual(['added', 'suppressed']);
  });

  test('keys that keep changing take bounded memory', () => {
    let revisions = revise(undefined, []);
    for (let key = 0; key < 1000; key++)
      revisions = revise(revisions, [{ pointer: `/data/${key}`, value: '' }]);
    expect(revisions.size).toBe(65);
  });
});

describe('large numbers', () => {
  test('keep their digits, and text that looks like them stays text', () => {
    const text =
      '{"a":[9007199254740993,-9223372036854775808,1e999,0.5],"b":":9007199254740993 \\" ,1e999","9007199254740993":1}';
    expect(stringifyExact(parseExact(text))).toBe(text);
  });

  test('survive beside any JSON', () => {
    fc.assert(
      fc.property(fc.json(), fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n }), (json, big) => {
        const text = `[${JSON.stringify(JSON.parse(json))},${big}]`;
        expect(stringifyExact(parseExact(text))).toBe(text);
      }),
    );
  });

  test('do not make invalid JSON valid', () => {
    expect(() => parseExact('{"a":1,9007199254740993:1}')).toThrow(SyntaxError);
  });
});

test.each([
  ['/metadata/annotations/example.com/token', /~1/],
  ['/metadata/labels/example.com/*', /~1/],
  ['/spec/template/metadata/annotations/vault/token', /~1/],
  ['/metadata/annotations/example.com~1*', /whole key/],
  ['/data/password*', /whole key/],
  ['/spec/**/token', /whole key/],
  ['/spec/users[*]/token', /whole key/],
])('redact refuses %s, which would withhold nothing', (pointer, hint) => {
  expect(() => viewOf(WIDGETS, 'krm-full/v1', [pointer])).toThrow(hint);
});

test.each([
  '/metadata/annotations/example.com~1token',
  '/metadata/annotations/*',
  '/spec/hosts/*.example.com/key',
  '/spec/routes/~1api~1*/token',
  '/spec/outputs/kubernetes.*/token',
  '/spec/metadata/labels/*/value',
])('redact takes %s', (pointer) => {
  expect(viewOf(WIDGETS, 'krm-full/v1', [pointer]).redacted).toHaveLength(1);
});
