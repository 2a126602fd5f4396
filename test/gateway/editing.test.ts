import { expect, test } from 'vitest';
import { startGateway } from './support/host.js';
import { objectAt } from './support/objects.js';
import { scriptedCluster } from './support/scripted-cluster.js';

const scope = { version: 'v1', resource: 'secrets', namespace: 'app', name: 'a' };
const save = { uid: 'a', resourceVersion: '1', patch: { metadata: { labels: { tier: 'gold' } } } };

async function setUp(options = {}) {
  const cluster = await scriptedCluster([objectAt('a@1', { data: { key: 'eA==' } })]);
  return { cluster, gateway: await startGateway({ upstream: cluster.upstream, ...options }) };
}

test('a read is projected, and made as the caller', async () => {
  const { cluster, gateway } = await setUp({ sharedWatches: true });
  const response = await gateway.read(scope);
  expect(await response.json()).toEqual({ object: objectAt('a@1'), redactedPaths: ['/data/key'] });
  expect(response.headers.get('cache-control')).toBe('no-store');
  expect(cluster.requests).toMatchObject([{ kind: 'get', headers: { 'impersonate-user': 'alice' } }]);
});

test('a save is a conditional merge patch as the caller, answered with the version alone, and audited', async () => {
  const { cluster, gateway } = await setUp({ sharedWatches: true });
  cluster.answer = ({ kind }) => (kind === 'patch' ? [200, objectAt('a@2')] : undefined);
  const response = await gateway.save(scope, save, {
    query: '&fieldManager=my%20ui&dryRun=All&fieldValidation=Strict',
  });
  expect([response.status, response.headers.get('x-krm-resource-version'), await response.text()]).toEqual([
    204,
    '2',
    '',
  ]);

  const [{ body, headers, query }] = cluster.sent('patch');
  expect(JSON.parse(body)).toEqual({
    metadata: { labels: { tier: 'gold' }, uid: 'a', resourceVersion: '1' },
  });
  expect(headers).toMatchObject({
    'impersonate-user': 'alice',
    'content-type': 'application/merge-patch+json',
  });
  expect(Object.fromEntries(query)).toEqual({
    dryRun: 'All',
    fieldManager: 'my ui',
    fieldValidation: 'Strict',
  });
  expect(gateway.audits).toMatchObject([
    { user: 'alice', paths: [['metadata', 'labels', 'tier']], dryRun: true, outcome: 'accepted' },
  ]);
});

test.each([
  ['no UID', { ...save, uid: '' }, {}, 400],
  ...['', '0', '00', null, 1].map((resourceVersion) => [
    `the version ${JSON.stringify(resourceVersion)}`,
    { ...save, resourceVersion },
    {},
    400,
  ]),
  ['a large number as the version', '{"uid":"a","resourceVersion":9007199254740993,"patch":{}}', {}, 400],
  ['a native merge patch', { metadata: { uid: 'a', resourceVersion: '1' } }, {}, 400],
  ['a duplicate key', '{"uid":"a","resourceVersion":"1","patch":{},"patch":{}}', {}, 400],
  ['deep nesting', '['.repeat(100_000), {}, 400],
  ['a withheld key', { ...save, patch: { data: { key: null } } }, {}, 400],
  ['an empty dryRun', save, { query: '&dryRun=' }, 400],
  ['a misspelt dryRun', save, { query: '&dryrun=All' }, 400],
  ['a parameter that would not be applied', save, { query: '&force=true' }, 400],
  ['dryRun in the body', { ...save, dryRun: ['All'] }, {}, 400],
  ['a foreign origin', save, { headers: { origin: 'https://other.example' } }, 403],
  ['nobody', save, { user: '' }, 401],
  ['another version than the one checked', { ...save, resourceVersion: '2' }, {}, 409],
  ['another UID', { ...save, uid: 'b' }, {}, 409],
  ['an oversized body', { ...save, patch: { note: 'x'.repeat(3 * 2 ** 20) } }, {}, 413],
  ['another content type', save, { headers: { 'content-type': 'application/merge-patch+json' } }, 415],
])('a save with %s is refused before the cluster', async (_, body, options: any, code) => {
  const { cluster, gateway } = await setUp();
  const response = await gateway.save(scope, body, options);
  expect([response.status, await response.json()]).toMatchObject([code, { kind: 'Status', code }]);
  expect(cluster.sent('patch')).toEqual([]);
  expect(gateway.audits).toMatchObject([{ outcome: 'refused', httpStatus: code }]);
});

test.each([
  ['editing is off', { editing: undefined }, scope, 403],
  ['the policy says no', { authorize: () => false }, scope, 403],
  ['another projection is asked for', {}, { ...scope, projection: 'krm-raw/v1' }, 403],
  ['the resource is not listed', { resources: [{ resource: 'pods' }] }, scope, 400],
  ['nobody is signed in', { authenticate: () => null, resources: [{ resource: 'pods' }] }, scope, 401],
  ['no name is given', {}, { ...scope, name: '' }, 400],
])('nothing is read or saved when %s', async (_, options, asked, code) => {
  const { cluster, gateway } = await setUp(options);
  expect([(await gateway.read(asked)).status, (await gateway.save(asked, save)).status]).toEqual([
    code,
    code,
  ]);
  expect(cluster.requests).toEqual([]);
});

test('the policy sees the paths that a save writes', async () => {
  const { cluster, gateway } = await setUp({
    authorize: ({ paths }) => paths.every(([root]) => root === 'metadata'),
  });
  expect((await gateway.save(scope, { ...save, patch: { type: 'x' } })).status).toBe(403);
  expect((await gateway.save(scope, save)).status).toBe(204);
  expect(cluster.sent('patch')).toHaveLength(1);
});

test("the cluster's words pass for a resource without redactions, and reach no log", async () => {
  const { cluster, gateway } = await setUp({ projection: 'krm-raw/v1' });
  cluster.answer = () => [200, objectAt('a@2'), { warning: '299 - "careful"' }];
  expect((await gateway.save(scope, save)).headers.get('warning')).toBe('299 - "careful"');
  cluster.answer = () => [500, { kind: 'Status', message: 'eA== is bad', reason: 'Custom' }];
  expect(await (await gateway.save(scope, save)).json()).toMatchObject({
    code: 500,
    message: 'eA== is bad',
    reason: 'Custom',
  });
  expect(gateway.errors).toEqual([]);
});

test.each(['krm-raw/v1', 'krm-full/v1'])(
  "a busy cluster's Retry-After passes under %s",
  async (projection) => {
    const { cluster, gateway } = await setUp({ projection });
    cluster.answer = () => [429, 'Too many requests', { 'retry-after': '7' }];
    for (const { status, headers } of [await gateway.read(scope), await gateway.save(scope, save)]) {
      expect([status, headers.get('retry-after')]).toEqual([429, '7']);
    }
  },
);

test.each([
  ['a metadata-only object', objectAt('a@1', { kind: 'PartialObjectMetadata' })],
  ['another object', objectAt('b@1')],
  ['no JSON', '<html>'],
])('a read answered with %s is a 502', async (_, answer) => {
  const { cluster, gateway } = await setUp();
  cluster.answer = () => [200, answer];
  expect((await gateway.read(scope)).status).toBe(502);
});
