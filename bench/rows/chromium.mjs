import { chromium as playwright } from 'playwright-core';
import { findChromium } from '../../scripts/find-chromium.mjs';
import { withProcesses } from '../child.mjs';
import { atMost, figure, mebibytes } from '../measure.mjs';

const PER_SECOND = 2000;
const WORKLOAD = { resource: 'pods', count: 20_000, events: 60 * PER_SECOND };

async function watchInPage(page, api, client) {
  const timed = async (work) => {
    const startedMs = performance.now();
    const result = await work();
    const seconds = (performance.now() - startedMs) / 1000;
    return { result, seconds, tasksMs: await page.evaluate('takeLongTasks()') };
  };
  await page.evaluate('block(60)');
  if ((await page.evaluate('takeLongTasks()')).length === 0) throw new Error('The page misses long tasks.');

  const listing = await timed(() => page.evaluate(`list('${client}')`));
  if (listing.result !== WORKLOAD.count) throw new Error('The page does not hold what the server sent.');
  const live = await timed(() =>
    Promise.all([page.evaluate(`receive(${WORKLOAD.events})`), api('play', PER_SECOND)]),
  );

  const devtools = await page.context().newCDPSession(page);
  await devtools.send('HeapProfiler.collectGarbage');
  return { listing, live, heapBytes: (await devtools.send('Runtime.getHeapUsage')).usedSize };
}

/** Runs one client in a browser of its own. */
async function watchInBrowser(api, origin, client) {
  await api('hold');
  const browser = await playwright.launch({ executablePath: findChromium(), args: ['--disable-gpu'] });
  try {
    const page = await browser.newPage();
    await page.goto(origin);
    return { client, version: browser.version(), ...(await watchInPage(page, api, client)) };
  } finally {
    await browser.close();
  }
}

function summary({ seconds, tasksMs }) {
  const longest = tasksMs.length > 0 ? `, the longest ${Math.max(...tasksMs)} ms` : '';
  return `${figure(seconds)} s, with ${tasksMs.length} tasks over 50 ms${longest}`;
}

const notesOf = ({ client, version, listing, live, heapBytes }) => [
  `${client} in Chromium ${version} retains ${mebibytes(heapBytes)}`,
  `  Listing 20,000 Pods took ${summary(listing)}`,
  `  120,000 events took ${summary(live)}`,
];

export const chromium = (rounds) =>
  withProcesses(async (start) => {
    const api = start('api-server');
    const origin = await api('serve', WORKLOAD);
    await api('giveWay');
    const runs = [];
    for (let round = 0; round < rounds; round++) runs.push(await watchInBrowser(api, origin, 'krm-rx'));
    const bare = await watchInBrowser(api, origin, 'JSON.parse');

    const over = (phase, limitMs) =>
      runs.map((run) => run[phase].tasksMs.filter((ms) => ms > limitMs).length);
    const seconds = runs.map(({ live }) => live.seconds);
    return {
      targets: [
        atMost('Chromium: tasks over 100 ms while listing', over('listing', 100), 0, ''),
        atMost('Chromium: tasks over 50 ms once synced', over('live', 50), 0, ''),
        // Short tasks prove nothing if the page falls behind.
        atMost("Chromium: time to apply a minute's events", seconds, 61, 's'),
      ],
      notes: [...runs, bare].flatMap(notesOf),
    };
  });
