import { run } from './run.js';
import { scenarioFor } from './scenario.js';
import { shrink } from './shrink.js';
import { type Counts, HARD_PATHS, RULES } from './verdict.js';

const OUTCOMES = [
  ...['saved', 'unchanged', 'busy', 'confirmed', 'draft-conflict', 'version-stale', 'recovering'],
  ...['unavailable', 'refused', 'unknown', 'read-failed'],
];

const FAULTS = [
  ...['status', 'lost-request', 'lost-response', 'slow-response', 'late-write', 'held-echo'],
  ...['dropped-watch', 'stalled-watch', 'lagging-watch', 'expired-history'],
];

/** Runs `count` seeds from `first`. `counts` has an entry for everything that should be reached. */
export function campaign(
  first: number,
  count: number,
  progress?: (done: number, failed: number[]) => void,
): { failed: number[]; counts: Counts } {
  const paths = [
    ...OUTCOMES.map((it) => `outcome ${it}`),
    ...FAULTS.map((it) => `fault ${it}`),
    ...HARD_PATHS,
  ];
  const counts: Counts = Object.fromEntries(paths.map((path) => [path, 0]));
  const failed: number[] = [];
  for (let seed = first; seed < first + count; seed++) {
    const verdict = run(scenarioFor(seed));
    if (verdict.violation) failed.push(seed);
    for (const path in verdict.counts) counts[path] += verdict.counts[path];
    progress?.(seed - first + 1, failed);
  }
  return { failed, counts };
}

export const unreached = (counts: Counts): string[] => Object.keys(counts).filter((path) => !counts[path]);

/** Describes a seed: the rule that it breaks and its shrunk steps, or all of its steps when it breaks none. */
export function explain(seed: number, traced = false): string {
  const whole = scenarioFor(seed);
  const rule = run(whole).violation?.rule;
  const scenario = rule ? shrink(whole, (candidate) => run(candidate).violation?.rule === rule) : whole;
  const trace: string[] = [];
  const { violation } = run(scenario, (line) => trace.push(line));
  const { steps, ...setup } = scenario;
  return [
    violation
      ? `Seed ${seed} breaks: ${RULES[violation.rule]}\n  ${violation.detail}`
      : `Seed ${seed} passes.`,
    ...[setup, ...steps].map((part) => `  ${JSON.stringify(part)}`),
    ...(traced ? trace : [`Replay it with: npm run simulate -- --seed ${seed}`]),
  ].join('\n');
}
