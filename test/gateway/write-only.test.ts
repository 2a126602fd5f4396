import { expect, test } from 'vitest';
import { startGateway } from './support/host.js';
import { objectAt } from './support/objects.js';
import { scriptedCluster } from './support/scripted-cluster.js';

const STAMPS = 'krm-rx/write-stamps';
const scope = { version: 'v1', resource: 'secrets', namespace: 'app', name: 'a' };

async function setUp(annotations = {}, options = {}) {
  const secret: any = objectAt('a@1', { data: { key: 'eA==', other: 'eQ==' } });
  secret.metadata.annotations = { copy: 'x', ...annotations };
  const cluster = await scriptedCluster([secret]);
  const resources = [{ resource: 'secrets', writeOnly: true, redact: ['/metadata/annotations/copy'] }];
  const gateway = await startGateway({ upstream: cluster.upstream, resources, ...options });
  const save = (patch) => gateway.save(scope, { uid: 'a', resourceVersion: '1', patch });
  const stampsSent = () =>
    cluster
      .sent('patch')
      .map(({ body }) => JSON.parse(JSON.parse(body).metadata.annotations?.[STAMPS] ?? null));
  return { cluster, save, stampsSent };
}

test('each written key gets a new stamp, and those of keys that have gone are dropped', async () => {
  const { save, stampsSent } = await setUp({ [STAMPS]: '{"key":"k","other":"o","gone":"g"}' });
  await save({ stringData: { key: 'x', added: 'x' } });
  await save({ data: { key: null } });
  await save({ metadata: { labels: { a: 'b' } } });
  const [first, second, third] = stampsSent();
  expect([first, second, third]).toEqual([
    { key: expect.any(String), added: expect.any(String), other: 'o' },
    { key: expect.any(String), other: 'o' },
    null,
  ]);
  expect(new Set(['k', first.key, second.key]).size).toBe(3);
});

test.for(['', 'not JSON', '[1]', '{"other":{"deep":1}}'])(
  'stamps that read %j count as none',
  async (text) => {
    const { save, stampsSent } = await setUp({ [STAMPS]: text });
    await save({ stringData: { key: 'x' } });
    expect(stampsSent()).toEqual([{ key: expect.any(String) }]);
  },
);

test('nothing else that is withheld or removed can be written', async () => {
  const { cluster, save } = await setUp();
  for (const patch of [
    { data: null },
    { data: { key: { inner: 'x' } } },
    { stringData: { key: null } },
    { stringData: { key: 'x' }, metadata: { annotations: { copy: 'x' } } },
    { stringData: { key: 'x' }, metadata: { annotations: null } },
    { metadata: { annotations: { [STAMPS]: '{}' } } },
  ]) {
    expect([patch, (await save(patch)).status]).toEqual([patch, 400]);
  }
  expect(cluster.sent('patch')).toEqual([]);
});

test("authorize is asked about the replaced key, and not about the gateway's stamp", async () => {
  const asked = [];
  const authorize = ({ verb, paths }) => verb === 'get' || asked.push(paths) < 0;
  const { cluster, save } = await setUp({}, { authorize });
  expect((await save({ stringData: { key: 'x' } })).status).toBe(403);
  expect([asked, cluster.sent('patch')]).toEqual([[[['stringData', 'key']]], []]);
});

test.for([
  [{ resources: [{ resource: 'configmaps', writeOnly: true }] }, /for secrets only/],
  [{ resources: [{ group: 'example.com', resource: 'secrets', writeOnly: true }] }, /for secrets only/],
  [{ resources: [{ resource: 'secrets', writeOnly: 'false' }] }, /writeOnly/],
  [{ editing: false }, /needs editing/],
  [{ writeOnly: true }, /belongs in an entry/],
] as any[])('the options %j are refused', async ([options, message]) => {
  await expect(setUp({}, options)).rejects.toThrow(message);
});
