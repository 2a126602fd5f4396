// Measures the built package, and says which targets hold. docs/performance.md has the method.
import { writeFileSync } from 'node:fs';
import { cpus, loadavg, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { chart } from './chart.mjs';
import { figure } from './measure.mjs';
import { chromium } from './rows/chromium.mjs';
import { gateway } from './rows/gateway.mjs';
import { body, crowd, joiners } from './rows/host-limits.mjs';
import { keystroke } from './rows/keystroke.mjs';
import { podTable } from './rows/pod-table.mjs';
import { query, scopes } from './rows/queries.mjs';
import { pods, scale, soak, unrelated, varied } from './rows/watching.mjs';
import { yaml } from './rows/yaml.mjs';

const ROWS = {
  pods,
  varied,
  unrelated,
  scale,
  soak,
  query,
  scopes,
  keystroke,
  yaml,
  chromium,
  'pod-table': podTable,
  gateway,
  joiners,
  body,
  crowd,
};

function readArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { rounds: { type: 'string', default: '5' }, chart: { type: 'string' } },
  });
  const names = positionals.length > 0 ? [...new Set(positionals)] : Object.keys(ROWS);
  const unknown = names.find((name) => !Object.hasOwn(ROWS, name));
  if (unknown !== undefined) throw new Error(`There is no row "${unknown}".`);
  if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error('--rounds takes a whole number from 1.');
  if (values.chart && !['pods', 'varied', 'unrelated'].some((name) => names.includes(name))) {
    throw new Error('--chart needs the row pods, varied or unrelated.');
  }
  return { names, rounds: Number(values.rounds), chartFile: values.chart };
}

function verdict({ label, value, range: [least, most], limit, unit, holds }) {
  const amount = (number) => `${figure(number)} ${unit}`.trim();
  const range = least < most ? `; rounds from ${figure(least)} to ${figure(most)}` : '';
  return `${holds ? 'holds ' : 'MISSED'}  ${label}: ${amount(value)} (at most ${amount(limit)}${range})`;
}

async function run({ names, rounds, chartFile }) {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(
    `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, ${memory}. Rounds: ${rounds}.`,
  );
  const results = [];
  for (const name of names) {
    console.log(`\n${name} (load average ${loadavg()[0].toFixed(1)})`);
    const result = await ROWS[name](rounds);
    for (const target of result.targets) console.log(`  ${verdict(target)}`);
    for (const note of result.notes) console.log(`          ${note}`);
    results.push(result);
  }
  if (chartFile) writeFileSync(chartFile, chart(results.flatMap((result) => result.chart ?? [])));

  const targets = results.flatMap((result) => result.targets);
  const missed = targets.filter(({ holds }) => !holds);
  console.log(`\n${targets.length - missed.length} of ${targets.length} targets hold.`);
  for (const target of missed) console.log(`  ${verdict(target)}`);
  if (missed.length > 0) process.exitCode = 1;
}

let options;
try {
  options = readArguments();
} catch (error) {
  const rows = Object.keys(ROWS).join(' | ');
  console.error(`${error.message}\nUsage: npm run bench -- [${rows}]... [--rounds 5] [--chart FILE.svg]`);
  process.exit(2);
}
await run(options);
