import { launchChromium } from './chromium.js';
import { launchFirefox } from './firefox.js';
import { launchWebKit } from './webkit.js';

/** What a page offers in every engine. Use one tab of an engine at a time. */
export interface Tab {
  /** The value of an expression in the page, as JSON. A Promise is awaited. */
  evaluate(expression: string): Promise<any>;
  close(): Promise<unknown>;
}

/** A running browser. */
export interface Engine {
  open(url: string): Promise<Tab>;
  close(): Promise<unknown>;
}

/** How to start each engine. The caller closes it. */
export const ENGINES: Record<string, () => Promise<Engine>> = {
  Chromium: async () => engineOf(await launchChromium()),
  Firefox: async () => engineOf(await launchFirefox()),
  WebKit: launchWebKit,
};

/** Playwright and Puppeteer agree on these few calls. */
function engineOf(browser): Engine {
  return {
    async open(url) {
      const page = await browser.newPage();
      await page.goto(url, { timeout: 90_000 });
      return page;
    },
    close: () => browser.close(),
  };
}
