import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useChromium } from './support/chromium.js';
import { root, serve } from './support/serve.js';

const newPage = useChromium();

test('a browser reads the stream as it arrives, and saves beside withheld values', async () => {
  const page = await newPage();
  await page.goto(`${await serve('--demo', '--www', join(root, 'dist'))}/bundle.js`);
  await page.evaluate(`import('/bundle.js').then((krm) => {
    const scope = { version: 'v1', resource: 'secrets', namespace: 'default' };
    window.store = new krm.LiveResourceStore(krm.gatewaySource({ url: '/resource-stream/v1', scope }));
    window.editors = krm.conditionalEditors(store, { autoConfirm: false });
  })`);
  await page.waitForFunction(`store.connection.status === 'live'`);
  await page.evaluate(`
    window.editor = editors.open(store.snapshot.objects[0]);
    editor.set(['metadata', 'annotations', 'note'], 'caf\\u00e9 \\u{1f510}');
    void editor.save();
  `);
  await page.waitForFunction(`editor.state.outcome && editor.state.phase === 'idle'`);

  const state: any = await page.evaluate('editor.state');
  expect(state).toMatchObject({ outcome: { type: 'saved' }, changes: [], redacted: { length: 2 } });
  expect([state.server.metadata.annotations.note, state.server.data]).toEqual(['café 🔐', undefined]);
});
