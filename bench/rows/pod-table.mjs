import { execFileSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { freePorts, startProgram } from '../../scripts/cluster/processes.mjs';
import { withPage } from '../devtools.mjs';
import { atMost, figure, pairedRounds, percentile } from '../measure.mjs';

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const SCROLL_MS = 10_000;

/** Runs in the page. It scrolls by a row in each frame, and gives the times between frames. */
async function scroll(durationMs) {
  const table = globalThis.document.querySelector('[role=rowgroup]');
  const nextFrame = () => new Promise((resolve) => globalThis.requestAnimationFrame(resolve));
  const start = await nextFrame();
  const gapsMs = [];
  for (let last = start; last - start < durationMs;) {
    table.scrollTop += 36;
    const now = await nextFrame();
    gapsMs.push(now - last);
    last = now;
  }
  return gapsMs;
}

/** What the measure does with the page. */
function driverOf(send) {
  const run = async (expression) =>
    (await send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true })).result.value;
  const threadMs = async () => {
    const { metrics } = await send('Performance.getMetrics');
    return 1000 * metrics.find(({ name }) => name === 'ThreadTime').value;
  };
  return {
    run,
    async shows(selector, pattern) {
      const deadlineMs = performance.now() + 90_000;
      while (!pattern.test(await run(`document.querySelector('${selector}')?.textContent ?? ''`))) {
        if (performance.now() > deadlineMs) throw new Error(`The page does not show ${pattern}.`);
        await setTimeout(50);
      }
    },
    /** The time that some work takes, and the CPU time of the page's main thread during it. */
    async timed(work) {
      const [threadBefore, startedMs] = [await threadMs(), performance.now()];
      const result = await work();
      return { result, ms: performance.now() - startedMs, cpuMs: (await threadMs()) - threadBefore };
    },
  };
}

/** Changes a Pod that is in view, and waits for its row. Even frames prove nothing if the page has fallen behind. */
async function changeShownPod({ run, shows }, origin, value) {
  const [name, namespace] = await run(
    `[...document.querySelectorAll('[role=rowgroup] [role=row]')[20].children].map((cell) => cell.textContent)`,
  );
  const scope = { version: 'v1', resource: 'pods', namespace, name };
  const body = JSON.stringify({ scope, path: ['spec', 'nodeName'], value });
  await fetch(`${origin}/demo/edit`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
  });
  await shows('[role=rowgroup]', new RegExp(value));
}

async function useTable(send, origin) {
  const version = async () =>
    Number((await (await fetch(`${origin}/k8s/api/v1/configmaps`)).json()).metadata.resourceVersion);
  const driver = driverOf(send);
  const { run, shows, timed } = driver;
  const startedMs = performance.now();
  await shows('app-live-badge', /^Live$/);
  const liveMs = performance.now() - startedMs;
  // The changes that were made during the list arrive first.
  await changeShownPod(driver, origin, 'caught-up');

  await send('Performance.enable');
  const before = await version();
  const scrolling = await timed(() => run(`(${scroll})(${SCROLL_MS})`));
  const changes = (await version()) - before;
  const change = await timed(() => changeShownPod(driver, origin, 'moved'));
  const sort = await timed(async () => {
    await run(`[...document.querySelectorAll('button')].find((it) => it.textContent === 'restarts').click()`);
    await shows('[aria-sort]', /restarts/);
  });
  const filter = await timed(async () => {
    await run(`document.querySelector('input').focus()`);
    await send('Input.insertText', { text: 'importer-2 search' });
    await shows('app-pods .end', /^\d{1,3} found$/);
  });
  const gapsMs = scrolling.result;
  return { liveMs, changes, gapsMs, frameCpuMs: scrolling.cpuMs / gapsMs.length, change, sort, filter };
}

/** Runs the console on a demo cluster, in a browser of its own. */
async function runWith(pods) {
  const [port] = await freePorts(1);
  const flags = ['--demo', '--pods', `${pods}`, '--port', `${port}`];
  const args = [
    inProject('dist/cli.js'),
    'serve',
    ...flags,
    '--www',
    inProject('examples/angular-console/dist'),
  ];
  const server = await startProgram(process.execPath, args, (output) => output.includes(`:${port}`));
  const origin = `http://127.0.0.1:${port}`;
  try {
    return await withPage(`${origin}/pods`, (send) => useTable(send, origin));
  } finally {
    await server.stop();
  }
}

const notesOf = (label, { liveMs, changes, gapsMs, frameCpuMs, change, sort, filter }) => [
  `${label} Pods: live after ${figure(liveMs / 1000)} s; ${changes} changes while scrolling; one more shown after ${figure(change.ms)} ms`,
  `  ${gapsMs.length} frames, ${figure(frameCpuMs)} ms of CPU each; gaps: median ${figure(percentile(gapsMs, 0.5))} ms, 95% ${figure(percentile(gapsMs, 0.95))} ms, longest ${figure(Math.max(...gapsMs))} ms`,
  `  CPU of a new order ${figure(sort.cpuMs)} ms, of a new filter ${figure(filter.cpuMs)} ms`,
];

export async function podTable(rounds) {
  execFileSync(process.execPath, [inProject('examples/angular-console/build.mjs')], { stdio: 'inherit' });
  const runs = await pairedRounds(rounds, { small: () => runWith(2000), large: () => runWith(100_000) });
  const ratios = (read) => runs.map(({ small, large }) => read(large) / read(small));
  return {
    targets: [
      atMost(
        'Pod table: CPU per scrolled frame, 100,000 Pods against 2,000',
        ratios((run) => run.frameCpuMs),
        2,
      ),
      atMost(
        'Pod table: 95th percentile of frame gaps, likewise',
        ratios((run) => percentile(run.gapsMs, 0.95)),
        2,
      ),
      atMost(
        'Pod table: time to show a change after scrolling',
        runs.map(({ large }) => large.change.ms),
        1000,
        'ms',
      ),
    ],
    notes: runs.flatMap(({ small, large }) => [...notesOf('2,000', small), ...notesOf('100,000', large)]),
  };
}
