import { chromium as playwright } from 'playwright-core';
import { findChromium } from '../../scripts/find-chromium.mjs';
import { withProcesses } from '../child.mjs';
import { atMost, figure, mebibytes } from '../measure.mjs';

const PER_SECOND = 2000;
const WORKLOAD = { resource: 'pods', count: 100_000, events: 60 * PER_SECOND };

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
  await page.evaluate(`void (window.received = receive(${WORKLOAD.events}))`);
  const live = await timed(() => Promise.all([page.evaluate('received'), api('play', PER_SECOND)]));

  const devtools = await page.context().newCDPSession(page);
  await devtools.send('HeapProfiler.collectGarbage');
  const { usedSize } = await devtools.send('Runtime.getHeapUsage');
  if (!(await page.evaluate('showsNewest()'))) throw new Error('The page shows the wrong rows.');
  return { listing, live, heapBytes: usedSize };
}

/** Runs the page in a browser of its own. */
async function watchInBrowser(api, origin) {
  await api('hold');
  const browser = await playwright.launch({ executablePath: findChromium(), args: ['--disable-gpu'] });
  try {
    const page = await browser.newPage();
    await page.goto(origin);
    return { version: browser.version(), ...(await watchInPage(page, api)) };
  } finally {
    await browser.close();
  }
}

function summary({ seconds, tasksMs }) {
  const longest = tasksMs.length > 0 ? `, the longest ${Math.max(...tasksMs)} ms` : '';
  return `${figure(seconds)} s, with ${tasksMs.length} tasks over 50 ms${longest}`;
}

const notesOf = ({ version, listing, live, heapBytes }) => [
  `The page in Chromium ${version} retains ${mebibytes(heapBytes)}`,
  `  Listing 100,000 Pods took ${summary(listing)}`,
  `  120,000 events took ${summary(live)}`,
];

export const chromium = (rounds) =>
  withProcesses(async (start) => {
    const api = start('api-server');
    const origin = await api('serve', WORKLOAD);
    await api('giveWay');
    const runs = [];
    for (let round = 0; round < rounds; round++) runs.push(await watchInBrowser(api, origin));

    const over = (phase, limitMs) =>
      runs.map((run) => run[phase].tasksMs.filter((ms) => ms > limitMs).length);
    const seconds = runs.map(({ live }) => live.seconds);
    const heaps = runs.map(({ heapBytes }) => heapBytes / 2 ** 20);
    return {
      targets: [
        atMost('Chromium: heap', heaps, 150, 'MiB'),
        atMost('Chromium: tasks over 100 ms while listing', over('listing', 100), 0, ''),
        atMost('Chromium: tasks over 50 ms once synced', over('live', 50), 0, ''),
        // Short tasks prove nothing if the page falls behind.
        atMost("Chromium: time to apply a minute's events", seconds, 61, 's'),
      ],
      notes: runs.flatMap(notesOf),
    };
  });
