import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { useChromium } from './support/chromium.js';
import { root, serve } from './support/serve.js';

const newPage = useChromium();

/** Loads a page with an `editor` of one ConfigMap, whose draft is kept in localStorage. */
async function load(page: Page, origin: string) {
  await page.goto(`${origin}/bundle.js`);
  await page.evaluate(`import('/bundle.js').then(async (krm) => {
    const scope = { version: 'v1', resource: 'configmaps', namespace: 'default' };
    const store = new krm.LiveResourceStore(krm.nativeSource({ proxy: '/k8s', scope }));
    const editors = krm.conditionalEditors(store);
    krm.persistDrafts(editors, { storage: localStorage, key: 'ada' });
    const { object } = await new Promise((resolve) => store.objectEvents$.subscribe(resolve));
    window.editor = editors.open(object);
  })`);
}

const type = (page: Page, text: string) => page.evaluate(`editor.set(['data', 'note'], '${text}')`);
const shown = (page: Page) => page.evaluate('editor.state.draft.data.note');
const stored = (page: Page) =>
  page.evaluate('Object.values(localStorage).map((item) => JSON.parse(item).fields[0].mine).sort()');

test('two tabs on one localStorage keep their own drafts, and a discarded one stays away', async () => {
  const origin = await serve('--demo', '--www', join(root, 'dist'));
  const first = await newPage();
  const second = await first.context().newPage();
  await load(first, origin);
  await type(first, 'first');
  const names = await first.evaluate('Object.keys(localStorage)');

  await load(second, origin);
  expect(await shown(second)).toBe('first');
  await expect.poll(() => second.evaluate('Object.keys(localStorage)')).toEqual(names);

  await type(second, 'second');
  await expect.poll(() => stored(first)).toEqual(['first', 'second']);
  await load(first, origin);
  expect(await shown(first)).toBe('first');

  await first.evaluate('editor.discard()');
  await expect.poll(() => stored(second)).toEqual(['second']);
  await second.evaluate('editor.discard()');
  await expect.poll(() => stored(first)).toEqual([]);
});
