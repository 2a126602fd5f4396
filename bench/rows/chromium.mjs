import { chromium as playwright } from 'playwright-core';
import { findChromium } from '../../scripts/find-chromium.mjs';
import { withProcesses } from '../child.mjs';
import { atMost, figure, mebibytes } from '../measure.mjs';

const PER_SECOND = 2000;
const WORKLOAD = { resource: 'pods', count: 20_000, events: 60 * PER_SECOND };

async function watchInPage(page, api) {
  const timed = async (work) => {
    const startedMs = performance.now();
    const result = await work();
    const seconds = (performance.now() - startedMs) / 1000;
    return { result, seconds, tasksMs: await page.evaluate('takeLongTasks()') };
  };
  await page.evaluate('block(60)');
  if ((await page.evaluate('takeLongTasks()')).length === 0) throw new Error('The page misses long tasks.');

  const listing = await timed(() => page.evaluate('list()'));
  if (listing.result !== WORKLOAD.count) throw new Error('The page does not hold what the server sent.');
  const live = await timed(() =>
    Promise.all([page.evaluate(`receive(${WORKLOAD.events})`), api('play', PER_SECOND)]),
  );

  const devtools = await page.context().newCDPSession(page);
  await devtools.send('HeapProfiler.collectGarbage');
  return { listing, live, heapBytes: (await devtools.send('Runtime.getHeapUsage')).usedSize };
}

function summary(label, { seconds, tasksMs }) {
  const longest = tasksMs.length > 0 ? `, the longest ${Math.max(...tasksMs)} ms` : '';
  return `${label} took ${figure(seconds)} s, with ${tasksMs.length} tasks over 50 ms${longest}`;
}

export const chromium = () =>
  withProcesses(async (start) => {
    const api = start('api-server');
    const origin = await api('serve', WORKLOAD);
    await api('hold');
    const browser = await playwright.launch({ executablePath: findChromium(), args: ['--disable-gpu'] });
    try {
      const page = await browser.newPage();
      await page.goto(origin);
      const { listing, live, heapBytes } = await watchInPage(page, api);
      const over = ({ tasksMs }, limitMs) => [tasksMs.filter((ms) => ms >= limitMs).length];
      return {
        targets: [
          atMost('Chromium: tasks over 100 ms while listing', over(listing, 100), 0, ''),
          atMost('Chromium: tasks over 50 ms once synced', over(live, 50), 0, ''),
          // Short tasks prove nothing if the page falls behind.
          atMost("Chromium: time to apply a minute's events", [live.seconds], 61, 's'),
        ],
        notes: [
          summary('Listing 20,000 Pods', listing),
          summary('120,000 events', live),
          `Chromium ${browser.version()} retains ${mebibytes(heapBytes)}`,
        ],
      };
    } finally {
      await browser.close();
    }
  });
