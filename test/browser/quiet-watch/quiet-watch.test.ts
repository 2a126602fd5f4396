import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startKubelet } from '../../../scripts/cluster/kubelet.mjs';
import { startCluster } from '../../../scripts/cluster/start-cluster.mjs';
import { clusterAt } from '../../cluster/support/cluster.js';
import { cleanUpStack } from '../support/clean-up.js';
import { ENGINES, type Engine } from '../support/engines.js';
import { ROUTES, startRoutes } from './routes.js';

const NAMES = Object.keys(ENGINES);
const { defer, run: cleanUp } = cleanUpStack();
const engines: Record<string, Engine> = {};
const renewing = {};
const msToLive = Object.fromEntries(ROUTES.map((route) => [route, {}]));
let cluster, kubelet, origins;

/** Opens the page on a new object that nobody else writes. */
async function openQuiet(engine, route, resource) {
  const namespace = await cluster.namespace();
  const collection = `/api/v1/namespaces/${namespace}/${resource}`;
  await cluster.post(collection, { metadata: { name: 'quiet', labels: { colour: 'red' } } });
  const query = new URLSearchParams({ resource, namespace });
  const tab = await engines[engine].open(`${origins[route]}/index.html?${query}`);
  const inPage = (expression) => expect.poll(() => tab.evaluate(expression), { interval: 100 });
  return { tab, inPage, path: `${collection}/quiet` };
}

async function expectSaveAndEcho({ tab, inPage, path }) {
  expect(await tab.evaluate("save('blue')")).toBe('saved');
  await inPage('editor.state.phase').toBe('idle');
  const { labels, resourceVersion } = (await cluster.get(path)).metadata;
  expect(labels).toEqual({ colour: 'blue' });
  expect(await tab.evaluate('store.snapshot.objects[0].metadata')).toMatchObject({ labels, resourceVersion });
}

beforeAll(async () => {
  const server = await startCluster();
  defer(server.stop);
  cluster = clusterAt(server.info);
  kubelet = await startKubelet(server.info);
  defer(kubelet.stop);
  origins = await startRoutes(server.info, defer);
  for (const name of NAMES) {
    engines[name] = await ENGINES[name]();
    defer(() => engines[name].close());
    // A renewal takes 45 s to come, so these pages wait for theirs while the other tests run. Their resource is
    // another, because a write to any ConfigMap would break the silence with a bookmark.
    renewing[name] = await openQuiet(name, 'Vite, kubectl proxy', 'serviceaccounts');
  }
}, 360_000);

afterAll(async () => {
  await cleanUp();
  console.log('Milliseconds from a new store to live:');
  console.table(msToLive);
});

describe.each(NAMES)('in %s, a quiet object goes live, is saved and echoes', (engine) => {
  test.each(ROUTES)('through %s', async (route) => {
    const page = await openQuiet(engine, route, 'configmaps');
    onTestFinished(async () => void (await page.tab.close()));
    await page.inPage('window.seen?.statuses').toContain('live');
    msToLive[route][engine] = await page.tab.evaluate('seen.liveAfterMs');
    // Our host gets the headers through, so its pages need not wait to presume that the watch was accepted.
    if (route.endsWith('our host')) await page.inPage('seen.watches').toEqual(['answered']);
    await expectSaveAndEcho(page);
  });
});

describe.each(NAMES)('in %s, an empty log goes live, shows a line and ends', (engine) => {
  // Eight logs over HTTP would leave the page no connection for the requests that each of them needs.
  test.each([
    ['Vite, our host', 'HTTP', 1],
    ['Vite, kubectl proxy', 'HTTP', 1],
    ['our host', 'WebSockets', 8],
    ['kubectl proxy', 'WebSockets', 8],
  ])('through %s over %s, %i at a time', async (route, carrier, count) => {
    const pods = `/api/v1/namespaces/${await cluster.namespace()}/pods`;
    const spec = { containers: [{ name: 'app', image: 'app:1' }] };
    const pod = await cluster.post(pods, { metadata: { name: 'quiet' }, spec });
    await expect.poll(async () => (await cluster.get(`${pods}/quiet`)).status.phase).toBe('Running');
    const { tab, inPage } = await openQuiet(engine, route, 'configmaps');
    onTestFinished(async () => void (await tab.close()));
    await tab.evaluate(`import('/bundle.js').then(({ nativeSource, podLogs, webSocketTransport }) => {
      const transport = ${carrier === 'HTTP' ? 'undefined' : 'webSocketTransport()'};
      const source = nativeSource({ proxy: '/k8s', scope: { version: 'v1', resource: 'pods' }, transport });
      window.logs = Array.from({ length: ${count} }, () => {
        const log = [];
        podLogs(source, ${JSON.stringify(pod)}, { follow: true }).subscribe((event) =>
          log.push(event.text ?? event.reason ?? event.type),
        );
        return log;
      });
    })`);
    const allShow = (...events) => inPage('logs').toEqual(Array(count).fill(events));

    await allShow('live');
    await expect.poll(() => kubelet.log(pod).followers).toBe(count);
    kubelet.log(pod).write('grüße\n');
    await allShow('live', 'grüße');
    await kubelet.exit(pod, 0);
    await allShow('live', 'grüße', 'container-exited');
  });
});

test.each(NAMES)('in %s, a watch whose headers are held stays live through a renewal', async (engine) => {
  const page = renewing[engine];
  await page.inPage('seen.watches.slice(1).at(-1)').toBe('sent');
  // Longer than any grace that could hide a renewal which is waiting for its headers.
  await page.inPage('performance.now() - seen.lastWatchAt').toBeGreaterThan(2000);
  await expectSaveAndEcho(page);
  const statuses = await page.tab.evaluate('seen.statuses');
  expect(statuses.slice(statuses.indexOf('live'))).toEqual(['live']);
});
