import { type Browser, type BrowserContextOptions, chromium } from 'playwright-core';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { findChromium } from '../../../scripts/find-chromium.mjs';

// Keeps the browser's background requests on this machine.
const ONLY_LOOPBACK = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost';

/** Starts a headless Chromium, from CHROMIUM_BIN or PATH. The caller closes it. */
export function launchChromium(args: string[] = []) {
  return chromium.launch({
    executablePath: findChromium(),
    args: ['--disable-gpu', '--disable-quic', ONLY_LOOPBACK, ...args],
  });
}

/**
 * One Chromium for a test file. Call it at the top of the file. The function it returns opens a page with
 * storage of its own, which closes with the test and fails it if a script threw.
 */
export function useChromium(args?: string[]) {
  let browser: Browser;
  beforeAll(async () => void (browser = await launchChromium(args)));
  afterAll(() => browser?.close());

  return async function newPage(options?: BrowserContextOptions) {
    const context = await browser.newContext(options);
    context.setDefaultTimeout(90_000);
    const errors: Error[] = [];
    context.on('weberror', (event) => errors.push(event.error()));
    onTestFinished(async () => {
      await context.close();
      if (errors.length > 0) throw errors[0];
    });
    return context.newPage();
  };
}
