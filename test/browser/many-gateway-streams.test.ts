import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useChromium } from './support/chromium.js';
import { root, serve } from './support/serve.js';

const newPage = useChromium();

/** Opens this many streams of one Secret on an HTTP/1.1 origin, and saves through the first. */
async function saveBesideStreams(count, transportOptions) {
  const page = await newPage();
  await page.goto(`${await serve('--demo', '--www', join(root, 'dist'))}/bundle.js`);
  await page.evaluate(`import('/bundle.js').then((krm) => {
    const scope = { version: 'v1', resource: 'secrets', namespace: 'default' };
    const transport = krm.webSocketTransport(${JSON.stringify(transportOptions)});
    const source = krm.gatewaySource({ url: '/resource-stream/v1', scope, transport });
    window.stores = Array.from({ length: ${count} }, () => new krm.LiveResourceStore(source));
    window.editors = krm.conditionalEditors(stores[0]);
  })`);
  await page.waitForFunction(`stores.every(({ connection }) => connection.status === 'live')`);
  await page.evaluate(`
    window.editor = editors.open(stores[0].snapshot.objects[0]);
    editor.set(['metadata', 'labels', 'tier'], 'gold');
    void editor.save();
  `);
  return page;
}

test('30 gateway streams over WebSockets cannot block a save, and all show it', async () => {
  const page = await saveBesideStreams(30, { gateway: true });
  await expect.poll(() => page.evaluate('editor.state.outcome?.type')).toBe('saved');
  await expect
    .poll(() => page.evaluate('stores.map(({ snapshot }) => snapshot.objects[0].metadata.labels?.tier)'))
    .toEqual(Array(30).fill('gold'));
});

test('six as server-sent events hold a save back until one of them closes', async () => {
  const page = await saveBesideStreams(6, {});
  // A request from outside the browser is answered meanwhile, and finds nothing saved.
  const query = 'version=v1&resource=secrets&namespace=default&name=credentials';
  const read = await fetch(new URL(`/resource-stream/v1/object?${query}`, page.url()));
  expect((await read.json()).object.metadata.labels?.tier).toBeUndefined();
  await page.evaluate('stores[5].close()');
  await expect.poll(() => page.evaluate('editor.state.outcome?.type')).toBe('saved');
});
