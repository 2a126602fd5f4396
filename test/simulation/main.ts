import { parseArgs } from 'node:util';
import { campaign, explain, unreached } from './campaign.js';

const text = { type: 'string' } as const;
const { values } = parseArgs({ options: { seed: text, from: text, seeds: text } });

function wholeNumber(name: keyof typeof values, fallback: number): number {
  const given = values[name] ?? String(fallback);
  if (/^\d{1,9}$/.test(given)) return Number(given);
  console.error(`--${name} takes a whole number of at most nine digits.`);
  process.exit(2);
}

if (values.seed !== undefined) {
  const seed = wholeNumber('seed', 1);
  console.log(explain(seed, true));
  process.exitCode = campaign(seed, 1).failed.length;
} else {
  const [first, count] = [wholeNumber('from', 1), wholeNumber('seeds', 50_000)];
  const { failed, counts } = campaign(first, count, (done, failedSoFar) => {
    if (done % 1000 === 0)
      console.error([`${done} seeds, ${failedSoFar.length} failed`, ...failedSoFar.slice(-10)].join(' '));
  });
  const missed = unreached(counts);
  for (const [path, times] of Object.entries(counts)) console.log(`${String(times).padStart(9)}  ${path}`);
  for (const seed of failed.slice(0, 3)) console.log(`\n${explain(seed)}`);
  if (missed.length > 0) console.log(`\nNever reached: ${missed.join(', ')}`);
  console.log(`\n${count} seeds, ${failed.length} failed ${failed.slice(0, 30).join(' ')}`);
  process.exitCode = failed.length + missed.length > 0 ? 1 : 0;
}
