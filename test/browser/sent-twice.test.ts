import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listen } from '../host/support/loopback.js';
import { useChromium } from './support/chromium.js';
import { root, serve } from './support/serve.js';

const newPage = useChromium();

/** A TCP relay that resets the browser's connection as the answer to the first write arrives. */
async function resettingRelay(origin: string) {
  const writes: string[] = [];
  const relay = createServer((browser) => {
    const server = connect(Number(new URL(origin).port), '127.0.0.1');
    let doomed = false;
    browser.on('data', (bytes) => {
      const method = /^(PATCH|POST|DELETE) /.exec(bytes.toString('latin1'))?.[1];
      if (method) doomed = writes.push(method) === 1;
      server.write(bytes);
    });
    server.on('data', (bytes) => (doomed ? browser.resetAndDestroy() : browser.write(bytes)));
    browser.on('error', () => undefined).on('close', () => server.destroy());
    server.on('error', () => undefined).on('close', () => browser.end());
  });
  return { url: await listen(relay), writes };
}

/** A page with `store`, an `editor` of one ConfigMap, and `outcomeOf`, which makes a call on a used connection. */
async function openPage() {
  const { url, writes } = await resettingRelay(await serve('--demo', '--www', join(root, 'dist')));
  const page = await newPage();
  await page.goto(`${url}/bundle.js`);
  await page.evaluate(`import('/bundle.js').then((krm) => {
    const scope = { version: 'v1', resource: 'configmaps', namespace: 'default' };
    window.krm = krm;
    window.store = new krm.LiveResourceStore(krm.nativeSource({ proxy: '/k8s', scope }));
    // Chromium repeats a request only on a connection that has served another, and takes such a one first.
    window.outcomeOf = async (call) => {
      await (await fetch('/k8s/api/v1/namespaces/default/configmaps')).text();
      return new Promise((resolve) => call().subscribe(({ type, error }) => resolve([type, error?.code])));
    };
  })`);
  await page.waitForFunction(`store.connection.status === 'live'`);
  await page.evaluate(`void (window.editor = krm.conditionalEditors(store).open(store.snapshot.objects[0]))`);
  return { page, writes };
}

test('a save that the browser sends twice is confirmed as stored', async () => {
  const { page, writes } = await openPage();
  await page.evaluate(`editor.set(['data', 'note'], 'once')`);
  expect(await page.evaluate('outcomeOf(() => editor.save())')).toEqual(['confirmed', undefined]);
  expect(writes).toEqual(['PATCH', 'PATCH']);
  expect(await page.evaluate('editor.state')).toMatchObject({
    lastSave: 'stored',
    changes: [],
    server: { data: { note: 'once' } },
  });
});

test('a create that the browser sends twice finds its own object', async () => {
  const { page, writes } = await openPage();
  const manifest = JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'twice' } });
  const outcome = await page.evaluate(`outcomeOf(() => krm.createObject(store, ${manifest}))`);
  expect([outcome, writes]).toEqual([
    ['refused', 'CONFLICT'],
    ['POST', 'POST'],
  ]);
  await page.waitForFunction(`store.snapshot.objects.some(({ metadata }) => metadata.name === 'twice')`);
});

test('a delete that the browser sends twice says that the object is gone', async () => {
  const { page, writes } = await openPage();
  const outcome = await page.evaluate('outcomeOf(() => krm.deleteObject(store, editor.state.server))');
  expect([outcome, writes]).toEqual([
    ['unavailable', undefined],
    ['DELETE', 'DELETE'],
  ]);
  await page.waitForFunction('editor.state.removed');
});
