import axe from 'axe-core';

/** What axe finds wrong with a page as it is now, in Playwright or Puppeteer: each rule, with its elements. */
export async function accessibilityFaults(page: { evaluate(script: string): Promise<unknown> }) {
  await page.evaluate(`${axe.source}; undefined`);
  return page.evaluate(`axe.run({ resultTypes: ['violations'] }).then(({ violations }) =>
    violations.map(({ id, nodes }) => id + ': ' + nodes.map(({ target }) => target).join(', ')))`);
}
