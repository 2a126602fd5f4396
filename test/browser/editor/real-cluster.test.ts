import { basename, dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { startProgram } from '../../../scripts/cluster/processes.mjs';
import { startCluster } from '../../../scripts/cluster/start-cluster.mjs';
import { clusterAt } from '../../cluster/support/cluster.js';
import { useChromium } from '../support/chromium.js';
import { ENTRIES, PAGE_FOLDER, editorPage } from '../support/editor-page.js';
import { root, serve } from '../support/serve.js';

const newPage = useChromium();

let server, cluster;
beforeAll(async () => {
  server = await startCluster();
  cluster = clusterAt(server.info);
});
afterAll(() => server?.stop());

/** Creates an object in a namespace of its own, and opens it on the page at `origin`. */
async function open(origin, resource, data, query) {
  const namespace = await cluster.namespace();
  const collection = `/api/v1/namespaces/${namespace}/${resource}`;
  await cluster.post(collection, { metadata: { name: 'app' }, data });
  const ui = editorPage(await newPage());
  await ui.page.goto(`${origin}/?${new URLSearchParams({ namespace, name: 'app', ...query })}`);
  await ui.is('Live');
  return { ...ui, path: `${collection}/app` };
}

const serveCluster = () => serve('--kubeconfig', cluster.kubeconfigs.admin, '--www', PAGE_FOLDER);

test.each(ENTRIES)('an edit on the %s build goes through the proxy to a real API server', async (entry) => {
  const ui = await open(await serveCluster(), 'configmaps', { colour: 'blue', size: 'small' }, { entry });
  await ui.field('data.colour').fill('green\nand red');
  await cluster.patch(ui.path, { data: { size: 'large' } });
  await expect.poll(() => ui.value('data.size')).toBe('large');

  await ui.add('Data', 'bad key', 'x');
  await ui.save();
  await ui.says('HTTP 422');
  expect(await ui.badge('data["bad key"]')).toBe('Refused');
  await ui.button('Undo data["bad key"]').click();
  await ui.save();
  await ui.says('Saved.');
  expect((await cluster.get(ui.path)).data).toEqual({ colour: 'green\nand red', size: 'large' });
});

test.each(ENTRIES)("a real Secret's labels are edited through the gateway on the %s build", async (entry) => {
  const data = { password: btoa('a-password') };
  const ui = await open(await serveCluster(), 'secrets', data, { entry, source: 'gateway' });
  expect(await ui.badge('data.password')).toBe('Withheld');
  await ui.add('Labels', 'tier', 'backend');
  await ui.save();
  await ui.says('Saved.');
  expect(await cluster.get(ui.path)).toMatchObject({ metadata: { labels: { tier: 'backend' } }, data });
});

/** Runs what `npm start` runs, as if it had been typed in `folder`, and returns the URL that it prints. */
async function npmStart(folder, ...flags) {
  const printed = (output) => /http:\/\/127\.0\.0\.1:\d+(?=\/)/.exec(output)?.[0];
  vi.stubEnv('INIT_CWD', folder);
  const program = await startProgram(
    process.execPath,
    [join(root, 'scripts/start.mjs'), '--port=0', ...flags],
    printed,
  );
  onTestFinished(() => program.stop());
  vi.unstubAllEnvs();
  return printed(program.output()) ?? '';
}

test('npm start serves the page on the cluster of a kubeconfig, named from where it was typed', async () => {
  const file = cluster.kubeconfigs.admin;
  const origin = await npmStart(dirname(file), '--kubeconfig', basename(file));
  const ui = await open(origin, 'configmaps', { colour: 'teal' }, {});
  expect(await ui.value('data.colour')).toBe('teal');
});

test('npm start without a kubeconfig serves the page on the demo cluster', async () => {
  const ui = editorPage(await newPage());
  await ui.page.goto(await npmStart(root));
  await ui.button('Drop the watch').waitFor();
  expect(await ui.value('data.colour')).toBe('blue');
});
