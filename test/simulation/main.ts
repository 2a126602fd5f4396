import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { isMainThread } from 'node:worker_threads';
import { addCounts, campaign, explain, unreached } from './campaign.js';
import { SETTINGS } from './enumeration/enumerate.js';
import type { Setting } from './enumeration/story.js';
import { inParallel, serveTasks } from './jobs.js';
import type { Counts } from './verdict.js';

const SEEDS_PER_TASK = 500;
const DEFAULT_DEPTH = 5;

const text = { type: 'string' } as const;
const { values } = parseArgs({
  options: { seed: text, from: text, seeds: text, jobs: text, depth: text, enumerate: { type: 'boolean' } },
});

function wholeNumber(name: Exclude<keyof typeof values, 'enumerate'>, fallback: number): number {
  const given = values[name] ?? String(fallback);
  if (/^[1-9]\d{0,8}$/.test(given)) return Number(given);
  console.error(`--${name} takes a whole number from 1, of at most nine digits.`);
  process.exit(2);
}

function cpuMsFor(count: number): string {
  const { user, system } = process.cpuUsage();
  return `${((user + system) / 1000 / count).toFixed(2)} ms of CPU each`;
}

function replay(seed: number): boolean {
  console.log(explain(seed, true));
  return campaign(seed, 1).failed.length === 0;
}

async function simulate(first: number, count: number, jobs: number): Promise<boolean> {
  console.log(`Seeds ${first} to ${first + count - 1}`);
  const ranges: [number, number][] = [];
  for (let at = 0; at < count; at += SEEDS_PER_TASK)
    ranges.push([first + at, Math.min(SEEDS_PER_TASK, count - at)]);
  const counts: Counts = {};
  const failed: number[] = [];
  let done = 0;
  await inParallel('campaign', ranges, jobs, (result, [, size]) => {
    addCounts(counts, result.counts);
    failed.push(...result.failed);
    if ((done += size) % 5000 === 0)
      console.error([`${done} seeds, ${failed.length} failed`, ...failed.slice(-10)].join(' '));
  });
  const summary = `${count} seeds from ${first}, ${cpuMsFor(count)}, ${failed.length} failed`;
  const missed = unreached(counts);
  for (const path of Object.keys(counts).sort()) console.log(`${String(counts[path]).padStart(9)}  ${path}`);
  for (const seed of failed.slice(0, 3)) console.log(`\n${explain(seed)}`);
  if (missed.length > 0) console.log(`\nNever reached: ${missed.join(', ')}`);
  console.log(`\n${summary} ${failed.slice(0, 30).join(' ')}`);
  return failed.length + missed.length === 0;
}

async function enumerateAll(depth: number, jobs: number): Promise<boolean> {
  // A second field has about as many stories at one move less.
  const inputs = SETTINGS.map((it): [Setting, number] => [it, it.fields === 1 ? depth : depth - 1]);
  const reports: string[] = [];
  let [total, broken] = [0, 0];
  await inParallel('enumerate', inputs, jobs, ({ stories, failed, report }, [setting, moves]) => {
    console.log(`${String(stories).padStart(9)} stories of ${moves} moves  ${JSON.stringify(setting)}`);
    total += stories;
    broken += failed;
    if (report) reports.push(report);
  });
  for (const report of reports) console.log(`\n${report}`);
  console.log(`\n${total} stories, ${cpuMsFor(total)}, ${broken} failed`);
  return broken === 0;
}

function main(): boolean | Promise<boolean> {
  if (values.seed !== undefined) return replay(wholeNumber('seed', 1));
  const jobs = wholeNumber('jobs', 1);
  if (values.enumerate || values.depth !== undefined)
    return enumerateAll(wholeNumber('depth', DEFAULT_DEPTH), jobs);
  return simulate(wholeNumber('from', randomInt(1, 900_000_000)), wholeNumber('seeds', 50_000), jobs);
}

if (isMainThread) process.exitCode = (await main()) ? 0 : 1;
else serveTasks();
