import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createHostProxy, fetchUpstream } from '../../src/host/index.js';
import { fakeCluster } from '../../src/testing/index.js';
import { listen } from '../host/support/loopback.js';
import { useChromium } from './support/chromium.js';
import { root } from './support/serve.js';

const newPage = useChromium();

const namespaces = Array.from({ length: 30 }, (_, index) => `team-${index}`);
const settingsIn = (namespace) => ({ version: 'v1', resource: 'configmaps', namespace, name: 'settings' });

const PAGE = `<!doctype html>
<title>Many watches</title>
<script type="module">
  import { StorePool, nativeSource, sharedEditors, watchScopes, webSocketTransport } from '/bundle.js';

  const transport = webSocketTransport();
  const pool = new StorePool((scope) => nativeSource({ proxy: '/k8s', scope, transport }));
  const scopes = ${JSON.stringify(namespaces)}.map((namespace) => ({ version: 'v1', resource: 'configmaps', namespace }));
  watchScopes(pool, scopes).subscribe((view) => (window.view = view));

  window.save = (colour) => {
    const { store, objects } = view.scopes[0];
    window.editor = sharedEditors(store).open(objects[0]);
    editor.set(['data', 'colour'], colour);
    return new Promise((resolve) => editor.save().subscribe(({ type }) => resolve(type)));
  };
</script>`;

/** Opens the page on an HTTP/1.1 origin that also serves the host proxy, with a ConfigMap in each namespace. */
async function openPage(clusterOptions = {}) {
  const objects = namespaces.map((namespace) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'settings', namespace },
    data: { colour: 'red' },
  }));
  const cluster = fakeCluster({ objects, ...clusterOptions });
  const proxy = createHostProxy({
    upstream: fetchUpstream(cluster.fetch),
    authenticate: () => ({ user: 'alice' }),
    authorize: () => true,
    actAs: 'impersonate',
  });
  const server = createServer((request, response) =>
    proxy(request, response, () => {
      const isBundle = request.url === '/bundle.js';
      response.setHeader('content-type', isBundle ? 'text/javascript' : 'text/html');
      response.end(isBundle ? readFileSync(join(root, 'dist/bundle.js')) : PAGE);
    }),
  );
  const origin = await listen(server.on('upgrade', proxy.upgrade));
  const page = await newPage();
  await page.goto(origin);
  const inPage = (expression) => expect.poll(() => page.evaluate(expression));
  return { cluster, page, inPage };
}

const STATUSES = 'view.scopes.map(({ connection }) => connection.status)';
const COLOURS = 'view.objects.map(({ data }) => data.colour)';

test('a page holds 30 watches open and still saves, and all of them resume after a drop', async () => {
  const { cluster, page, inPage } = await openPage();
  await inPage(STATUSES).toEqual(Array(30).fill('live'));
  expect(cluster.openWatches).toBe(30);

  expect(await page.evaluate("save('blue')")).toBe('saved');
  await inPage('editor.state.phase').toBe('idle');
  expect(cluster.get(settingsIn('team-0')).data).toEqual({ colour: 'blue' });
  await inPage(COLOURS).toEqual(['blue', ...Array(29).fill('red')]);

  cluster.dropWatches();
  for (const namespace of namespaces) cluster.patch(settingsIn(namespace), { data: { colour: 'green' } });
  await inPage(COLOURS).toEqual(Array(30).fill('green'));

  await page.close();
  await expect.poll(() => cluster.openWatches).toBe(0);
});

test('a refused handshake, whose status the browser hides, shows as FORBIDDEN beside the other watches', async () => {
  const { inPage } = await openPage({
    authorize: ({ verb, namespace }) => verb !== 'watch' || namespace !== 'team-29',
  });
  await inPage(STATUSES).toEqual([...Array(29).fill('live'), 'terminal']);
  await inPage('view.scopes[29].connection.error.code').toBe('FORBIDDEN');
});
