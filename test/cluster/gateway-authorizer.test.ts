import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../gateway/support/host.js';
import { eventually, ownCluster } from './support/cluster.js';
import { gatewayOn, live, scopeFor } from './support/gateway.js';

/** A cluster that asks RBAC and then a webhook, which allows only carol. While it is down, it answers 500. */
async function clusterWithWebhook() {
  const webhook = { down: false };
  const server = await listen(async (request, response) => {
    const review = JSON.parse(Buffer.concat(await request.toArray()).toString());
    response.writeHead(webhook.down ? 500 : 200, { 'content-type': 'application/json' });
    response.end(
      webhook.down ? '' : JSON.stringify({ ...review, status: { allowed: review.spec.user === 'carol' } }),
    );
  });
  const folder = mkdtempSync(join(tmpdir(), 'krm-rx-webhook-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'webhook.kubeconfig');
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'hook', cluster: { server } }],
    contexts: [{ name: 'hook', context: { cluster: 'hook' } }],
    'current-context': 'hook',
  };
  writeFileSync(file, JSON.stringify(config));
  const apiserverFlags = [
    // A second mode flag adds to the first, which names RBAC.
    '--authorization-mode=Webhook',
    `--authorization-webhook-config-file=${file}`,
    '--authorization-webhook-version=v1',
    '--authorization-webhook-cache-authorized-ttl=0',
    '--authorization-webhook-cache-unauthorized-ttl=0',
  ];
  return { webhook, cluster: await ownCluster({ apiserverFlags }) };
}

test('an authorizer that is down closes streams as unavailable, and they recover with it', async () => {
  const { webhook, cluster } = await clusterWithWebhook();
  const { scope } = await scopeFor(cluster, 'configmaps');
  const gateway = await gatewayOn(cluster, { sharedWatches: true, recheckMs: 200 });
  const [alice, carol] = [await live(gateway.store(scope)), await live(gateway.store(scope, 'carol'))];

  webhook.down = true;
  await eventually(() => expect(gateway.count('stream-closed')).toBe(1));
  expect(gateway.events.find(({ type }) => type === 'stream-closed')).toMatchObject({
    user: 'carol',
    code: 'UPSTREAM_UNAVAILABLE',
  });
  expect(gateway.errors[0].message).toMatch(/authorizer failed/);
  await eventually(() => expect(carol.connection.status).not.toBe('live'));
  expect(alice.connection.status).toBe('live');

  webhook.down = false;
  await live(carol);

  // RBAC also meets an error at a binding whose role is missing. That one must stay a denial.
  await cluster.kubectl([
    '-n',
    scope.namespace,
    'create',
    'rolebinding',
    'stray',
    '--role=missing',
    '--user=bob',
  ]);
  const spec = { user: 'bob', resourceAttributes: { ...scope, verb: 'list' } };
  await eventually(async () => {
    const { status } = await cluster.post('/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec });
    expect(status.reason).toMatch(/not found/);
  });
  expect(await (await gateway.stream(scope, 'bob')).ends()).toMatchObject([
    { code: 'FORBIDDEN', terminal: true },
  ]);
});
