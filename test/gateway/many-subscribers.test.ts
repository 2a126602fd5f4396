import { expect, test } from 'vitest';
import { startGateway, until } from './support/host.js';
import { objectAt } from './support/objects.js';
import { scriptedCluster } from './support/scripted-cluster.js';

const scope = { version: 'v1', resource: 'secrets', namespace: 'app' };

async function setUp(options = {}) {
  const cluster = await scriptedCluster([objectAt('a@1')]);
  return {
    cluster,
    gateway: await startGateway({ upstream: cluster.upstream, sharedWatches: true, ...options }),
  };
}

test('equal reviews in flight are one, others are apart, and no answer is kept', async () => {
  let [asked, release] = [0, undefined];
  const released = new Promise((resolve) => (release = resolve));
  const { cluster, gateway } = await setUp({ projection: () => (asked++, 'krm-full/v1') });
  cluster.answer = async ({ kind, body }) => {
    await released;
    return kind === 'review' ? [201, { status: { allowed: !body.includes('bob') } }] : undefined;
  };
  const [leaver, ...alices] = await Promise.all(Array.from({ length: 10 }, () => gateway.stream(scope)));
  const [bob, named] = [await gateway.stream(scope, 'bob'), await gateway.stream({ ...scope, name: 'a' })];
  await until(() => expect([asked, cluster.sent('review').length]).toEqual([12, 6]));
  leaver.leave();
  release();

  for (const stream of [...alices, named]) await stream.reaches('synced');
  expect(await bob.ends()).toMatchObject([{ code: 'FORBIDDEN' }]);
  expect(cluster.sent('review')).toHaveLength(6);
  await (await gateway.stream(scope)).reaches('synced');
  expect(cluster.sent('review')).toHaveLength(8);
});

test.each([
  [{ allowed: false, evaluationError: 'down' }, 'error UPSTREAM_UNAVAILABLE'],
  [{ allowed: true, evaluationError: 'down' }, 'synced'],
])('a review that answers %j leads to %s', async (status, event) => {
  const { cluster, gateway } = await setUp();
  cluster.answer = ({ kind }) => (kind === 'review' ? [201, { status }] : undefined);
  expect((await (await gateway.stream(scope)).reaches(event)).text).not.toContain('down');
});

test('after a 429, those who come in turn are told what is left of the wait, and cause no list', async () => {
  const { cluster, gateway } = await setUp();
  cluster.answer = ({ kind, path }) =>
    kind === 'list' && path.includes('/app/') ? [429, {}, { 'retry-after': '240' }] : undefined;
  for (let n = 0; n < 50; n++) {
    const [error] = await (
      await gateway.stream(scope, `user-${n}`)
    )
      .reaches('error UPSTREAM_UNAVAILABLE')
      .then((s) => s.events());
    expect(error.retryAfterMs).toBeGreaterThan(60_000);
    expect(error.retryAfterMs).toBeLessThanOrEqual(240_000);
  }
  expect([cluster.sent('list').length, gateway.count('upstream-opened')]).toEqual([1, 1]);
  await (await gateway.stream({ ...scope, namespace: 'other' })).reaches('synced');
});

test("a 429 to one person's own watch holds up nobody else", async () => {
  const { cluster, gateway } = await setUp({ sharedWatches: false });
  cluster.answer = ({ headers }) =>
    headers['impersonate-user'] === 'bob' ? [429, {}, { 'retry-after': '240' }] : undefined;
  expect(await (await gateway.stream(scope, 'bob')).ends()).toMatchObject([{ retryAfterMs: 240_000 }]);
  await (await gateway.stream(scope)).reaches('synced');
});
