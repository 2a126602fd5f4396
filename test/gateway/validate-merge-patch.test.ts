import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LAST_APPLIED } from '../../src/api/kubernetes/machinery.js';
import { validateMergePatch } from '../../src/host/index.js';
import { applyMergePatch } from '../../src/json/merge-patch.js';
import { objectAt } from './support/objects.js';

const object = objectAt('a@1', {
  metadata: { managedFields: [{}], annotations: { [LAST_APPLIED]: '{}' } },
  data: { key: 'hidden' },
  spec: { users: [{ key: 'hidden' }], db: { key: 'hidden' } },
  status: { key: 1 },
});
const redact = ['/spec/users/*/key', '/spec/db/key'];
const context = { object, scope: { resource: 'secrets' }, projection: 'krm-spec/v1', redact } as const;

test.each([
  { metadata: { labels: null, annotations: { note: 'x' } } },
  { data: { other: 'eA==' } },
  { stringData: { other: 'x' } },
  { stringData: null },
  { data: {} },
  { spec: { db: { host: 'x' } } },
])('accepts %j', (patch) => {
  expect(() => validateMergePatch(patch, context)).not.toThrow();
});

test('returns the paths that the patch writes', () => {
  const patch = { metadata: { labels: null }, data: { other: 'eA==' } };
  expect(validateMergePatch(patch, context)).toEqual([
    ['metadata', 'labels'],
    ['data', 'other'],
  ]);
});

test.each([
  [{ data: { key: 'eA==' } }, 'data.key'],
  [{ data: { key: null } }, 'data.key'],
  [{ data: { key: {} } }, 'data.key'],
  [{ data: null }, 'data.key'],
  [{ stringData: { key: 'x' } }, 'stringData.key'],
  [{ status: {} }, 'status'],
  [{ metadata: null }, 'metadata.managedFields'],
  [{ metadata: { managedFields: [{}] } }, 'metadata.managedFields'],
  [{ metadata: { annotations: null } }, LAST_APPLIED],
  [{ spec: { users: [] } }, 'spec.users'],
  [{ spec: { users: { other: 1 } } }, 'spec.users'],
  [{ spec: { db: 'x' } }, 'spec.db.key'],
  [{ metadata: { resourceVersion: '' } }, 'metadata.resourceVersion'],
  [{ metadata: { uid: null } }, 'metadata.uid'],
  [[], 'JSON object'],
  [null, 'JSON object'],
])('refuses %j', (patch, named) => {
  expect(() => validateMergePatch(patch, context)).toThrow(named);
});

test('a key is compared as Kubernetes will read it', () => {
  const odd = { ...context, object: objectAt('a@1', { data: { '\uFFFD': 'hidden' } }) };
  expect(() => validateMergePatch({ data: { '\uD800': null } }, odd)).toThrow('data');
});

test('the raw projection lets Secret values be written', () => {
  expect(() => validateMergePatch({ data: null }, { ...context, projection: 'krm-raw/v1' })).not.toThrow();
});

test('returns the paths that the patch writes', () => {
  const patch = { metadata: { labels: null }, data: { other: 'eA==' } };
  expect(validateMergePatch(patch, context)).toEqual([
    ['metadata', 'labels'],
    ['data', 'other'],
  ]);
});

test('no accepted patch changes anything that its author could not see', () => {
  const keys = [
    'metadata',
    'annotations',
    LAST_APPLIED,
    'managedFields',
    'data',
    'stringData',
    'spec',
    'users',
    '0',
    'db',
    'key',
    'status',
  ];
  const leaf = fc.constantFrom<any>(null, 'x', [], [{}], {});
  const branch = fc.tuple(fc.array(fc.constantFrom(...keys), { minLength: 1, maxLength: 4 }), leaf);
  const patches = branch.map(([path, value]) => path.reduceRight((inner, key) => ({ [key]: inner }), value));
  const hidden = ({ metadata, data, stringData, spec, status }: any) => [
    metadata.managedFields,
    metadata.annotations[LAST_APPLIED],
    stringData?.key ?? data.key,
    spec.users,
    spec.db.key,
    status,
  ];
  let accepted = 0;
  const holds = fc.property(patches, (patch) => {
    try {
      validateMergePatch(patch, context);
    } catch {
      return;
    }
    accepted++;
    expect(hidden(applyMergePatch(object, patch))).toEqual(hidden(object));
  });
  fc.assert(holds, { numRuns: 10_000 });
  expect(accepted).toBeGreaterThan(1000);
});

test('a misspelt redact is refused, since the patch would pass unchecked', () => {
  const context = {
    object: { spec: { key: 'a' } },
    scope: { resource: 'databases' },
    redacts: ['/spec/key'],
  };
  expect(() => validateMergePatch({ spec: { key: 'b' } }, context)).toThrow('Did you mean "redact"?');
});
