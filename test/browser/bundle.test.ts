import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as core from '../../src/index.js';
import { useChromium } from './support/chromium.js';
import { root } from './support/serve.js';

const newPage = useChromium();

test('the single-file bundle loads by itself and exports the whole core', async () => {
  const page = await newPage();
  await page.route('**/*', (route) =>
    route.request().url().endsWith('/bundle.js')
      ? route.fulfill({ path: join(root, 'dist/bundle.js') })
      : route.fulfill({ contentType: 'text/html', body: '' }),
  );
  await page.goto('http://localhost/');
  const names = await page.evaluate("import('/bundle.js').then(Object.keys)");
  expect(names).toEqual(expect.arrayContaining(Object.keys(core)));
});
