import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { firstValueFrom } from 'rxjs';
import { expect, onTestFinished, test } from 'vitest';
import { startProgram } from '../../scripts/cluster/processes.mjs';
import { conditionalEditors } from '../../src/index.js';
import { gatewayAt, listen } from '../gateway/support/host.js';
import { eventually, ownCluster, sharedCluster } from './support/cluster.js';
import { converge, gatewayOn, scopeFor } from './support/gateway.js';

async function seed(cluster) {
  const { scope, path } = await scopeFor(cluster, 'configmaps');
  for (const name of ['edited', 'ghost', 'replaced']) await cluster.post(path, { metadata: { name } });
  const change = async () => {
    await cluster.delete(`${path}/ghost`);
    await cluster.delete(`${path}/replaced`);
    await cluster.post(path, { metadata: { name: 'replaced' } });
    await cluster.patch(`${path}/edited`, { data: { theirs: 'kept' } });
  };
  return { scope, path, change };
}

/** Starts an edit in each store, and returns the function that saves them all in turn. */
function typeInto(cluster, path, stores) {
  const editors = stores.map((store, index) => {
    const editor = conditionalEditors<any>(store).open(store.snapshot.objects[0]);
    editor.set(['data', `mine-${index}`], 'typed');
    return editor;
  });
  return async () => {
    for (const editor of editors) {
      await converge(cluster, path, stores);
      expect(await firstValueFrom(editor.save())).toMatchObject({ type: 'saved' });
    }
    const typed = Object.fromEntries(stores.map((_, index) => [`mine-${index}`, 'typed']));
    expect((await cluster.get(`${path}/edited`)).data).toEqual({ theirs: 'kept', ...typed });
  };
}

test('a restart of the API server leaves no ghost and loses no draft', async () => {
  const cluster = await ownCluster();
  const { scope, path, change } = await seed(cluster);
  // The first two give up on the cluster at once. The others keep their streams open through the outage.
  const gateways = await Promise.all(
    [1, 600_000].flatMap((upstreamGraceMs) =>
      [true, false].map((sharedWatches) => gatewayOn(cluster, { upstreamGraceMs, sharedWatches })),
    ),
  );
  const stores = gateways.map((gateway) => gateway.store(scope));
  await converge(cluster, path, stores);
  const saveAll = typeInto(cluster, path, stores);

  await cluster.restart(() =>
    eventually(() => {
      for (const { connection } of stores.slice(0, 2)) {
        expect(connection).toMatchObject({ status: 'retrying', error: { code: 'UPSTREAM_UNAVAILABLE' } });
      }
    }),
  );
  await change();
  await saveAll();
  expect(stores.map(({ snapshot }) => snapshot.objects.length)).toEqual([2, 2, 2, 2]);
});

/** Starts gateways as processes of their own. */
async function startReplicas({ url, ca, tokens }, count) {
  const folder = mkdtempSync(join(tmpdir(), 'krm-rx-replica-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const outfile = join(folder, 'gateway.cjs');
  const entry = fileURLToPath(new URL('support/gateway-process.ts', import.meta.url));
  await build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: 'node',
    external: ['@kubernetes/client-node'],
  });
  const portIn = (output) => /port (\d+)\./.exec(output)?.[1];
  const start = async () => {
    const replica = await startProgram(
      process.execPath,
      [outfile, JSON.stringify({ url, ca, token: tokens.service })],
      portIn,
    );
    onTestFinished(() => replica.stop());
    return { ...replica, port: portIn(replica.output()) };
  };
  return Promise.all(Array.from({ length: count }, start));
}

/** One address for several replicas. It takes them in turn, with no affinity, and skips one that is down. */
function balance(replicas) {
  let turn = 0;
  return listen(async (incoming, response) => {
    const body = Buffer.concat(await incoming.toArray());
    const { method, url: path, headers } = incoming;
    const first = turn++ % replicas.length;
    for (const { port } of [...replicas.slice(first), ...replicas.slice(0, first)]) {
      const outgoing = request({ host: '127.0.0.1', port, method, path, headers, agent: false }).end(body);
      const [answer] = await once(outgoing, 'response').catch(() => []);
      if (answer)
        return pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => undefined);
    }
    return response.destroy();
  });
}

test('killing one of two gateways loses no draft, and every client converges', async () => {
  const cluster = sharedCluster();
  const { scope, path, change } = await seed(cluster);
  const replicas = await startReplicas(cluster, 2);
  const gateway = gatewayAt(`${await balance(replicas)}/resource-stream/v1`);
  const stores = Array.from({ length: 6 }, () => gateway.store(scope));
  await converge(cluster, path, stores);
  const saveAll = typeInto(cluster, path, stores);
  const dropped = new Set();
  for (const store of stores)
    store.connection$.subscribe(({ status }) => status === 'retrying' && dropped.add(store));

  await Promise.all([replicas[0].stop('SIGKILL'), change()]);
  await saveAll();
  expect(dropped.size).toBe(3);
});
