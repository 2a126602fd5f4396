import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Page, Request } from 'playwright-core';
import { beforeAll, expect, onTestFinished } from 'vitest';
import { useChromium } from '../support/chromium.js';
import { root, serve } from '../support/serve.js';

export const folder = join(root, 'examples/angular-console');

/** Serves the built console with these flags of `krm-rx serve`, and returns its origin. */
export const serveConsole = (...flags: string[]) => serve(...flags, '--www', join(folder, 'dist'));

/** Builds the console before a file's tests. */
export function buildConsole() {
  // The first build installs the Angular CLI.
  beforeAll(
    () => void execFileSync(process.execPath, [join(folder, 'build.mjs')], { stdio: 'inherit' }),
    900_000,
  );
}

/** Builds the console for a test file. The function it returns opens a tab, in which Angular may log no error. */
export function useConsole() {
  buildConsole();
  const newPage = useChromium();

  return async function open(url: string, live = true) {
    const page = await newPage({ viewport: { width: 1360, height: 900 } });
    const errors: string[] = [];
    page.on('console', (message) => message.text().startsWith('ERROR') && errors.push(message.text()));
    onTestFinished(() => expect(errors).toEqual([]));
    await page.goto(url);
    if (live) await page.getByText('Live', { exact: true }).waitFor();
    return partsOf(page);
  };
}

function yamlPaneOf(page: Page) {
  const lines = page.locator('.cm-line');
  return {
    text: async () => (await lines.allTextContents()).join('\n'),
    /** The lines that hold a mark of this severity. */
    marked: async (severity: string) =>
      (await lines.filter({ has: page.locator(`.cm-lintRange-${severity}`) }).allTextContents()).map((line) =>
        line.trim(),
      ),
    /** Types at the end of the line that holds a text. */
    async typeAfter(text: string, keys: string) {
      await lines.filter({ hasText: text }).click();
      await page.keyboard.press('End');
      await page.keyboard.type(keys);
    },
  };
}

function partsOf(page: Page) {
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const field = (name: string) => page.getByLabel(name, { exact: true });
  const changes = page.getByRole('region', { name: 'Pending changes' });
  return {
    page,
    button,
    field,
    changes,
    yaml: yamlPaneOf(page),
    problems: () => page.locator('.problem:not(:empty)').allInnerTexts(),
    image: (container: string) =>
      page.getByRole('group', { name: `Container ${container}` }).getByLabel('Image'),
    follow: (name: string | RegExp) => page.getByRole('link', { name }).click(),
    /** Holds back each request with this method. The function that it gives lets them go, and gives one's status. */
    async hold(method: string) {
      let release: () => void;
      const released = new Promise<void>((resolve) => (release = resolve));
      await page.route('**/k8s/**', async (route) => {
        if (route.request().method() === method) await released;
        await route.fallback();
      });
      return async (path: string) => {
        const isHeld = (request: Request) => request.method() === method && request.url().includes(path);
        // Chromium sometimes reports a request as aborted when the page has streamed all of its body.
        const ended = Promise.race([
          page.waitForEvent('requestfinished', isHeld),
          page.waitForEvent('requestfailed', isHeld),
        ]);
        release();
        return (await (await ended).response())?.status();
      };
    },
    async save() {
      await button('Save').click();
      await changes.getByText('Saved.').waitFor();
    },
  };
}
