import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { expect, it, onTestFinished } from 'vitest';
import { useChromium } from '../support/chromium.js';
import { serve } from '../support/serve.js';

const newPage = useChromium();

it("sends the list, the watch and the save of a nested route through the root's interceptors", async () => {
  const www = mkdtempSync(join(tmpdir(), 'krm-rx-'));
  onTestFinished(() => rmSync(www, { recursive: true }));
  writeFileSync(
    join(www, 'index.html'),
    '<base href="/"><app-root></app-root><script type="module" src="app.js"></script>',
  );
  const entry = fileURLToPath(new URL('nested-app.ts', import.meta.url));
  await build({ entryPoints: [entry], bundle: true, format: 'esm', outfile: join(www, 'app.js') });

  const page = await newPage();
  const sent: unknown[] = [];
  page.on('request', (request) => {
    const [{ pathname, searchParams }, headers] = [new URL(request.url()), request.headers()];
    const verb = searchParams.has('watch') ? 'WATCH' : request.method();
    if (pathname.startsWith('/k8s')) sent.push([verb, headers['x-route'], headers['x-root']].join());
  });
  await page.goto(await serve('--demo', '--www', www));
  await page.getByText('ready').waitFor();
  await page.getByRole('button').click();
  await page.getByText('ready stored').waitFor();
  expect(new Set(sent)).toEqual(new Set(['GET,yes,yes', 'WATCH,yes,yes', 'PATCH,yes,yes']));
});
