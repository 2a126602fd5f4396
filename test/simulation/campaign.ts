import { scenarioFor } from './generate.js';
import { run } from './run.js';
import { shrink } from './shrink.js';
import { type Counts, HARD_PATHS, RULES } from './verdict.js';

const OUTCOMES = [
  ...['saved', 'unchanged', 'busy', 'confirmed', 'draft-conflict', 'version-stale', 'recovering'],
  ...['unavailable', 'refused', 'unknown', 'read-failed'],
];

const COMMIT_OUTCOMES = [
  ...['committed', 'unchanged', 'draft-conflict', 'recovering', 'unavailable', 'refused', 'unknown'],
];

const LAST_SAVES = ['stored', 'partly-stored', 'not-stored', 'unknown'];

const FAULTS = [
  ...['status', 'lost-request', 'lost-response', 'slow-response', 'late-write', 'held-echo'],
  ...['dropped-watch', 'stalled-watch', 'lagging-watch', 'expired-history', 'sent-twice'],
];

const TO_REACH = [
  ...OUTCOMES.map((it) => `outcome ${it}`),
  ...COMMIT_OUTCOMES.map((it) => `commit ${it}`),
  ...LAST_SAVES.map((it) => `lastSave ${it}`),
  ...FAULTS.map((it) => `fault ${it}`),
  ...HARD_PATHS,
];

/** Runs `count` seeds from `first`, and counts what they reach. */
export function campaign(first: number, count: number): { failed: number[]; counts: Counts } {
  const counts: Counts = {};
  const failed: number[] = [];
  for (let seed = first; seed < first + count; seed++) {
    const verdict = run(scenarioFor(seed));
    if (verdict.violation) failed.push(seed);
    addCounts(counts, verdict.counts);
  }
  return { failed, counts };
}

export function addCounts(total: Counts, more: Counts): void {
  for (const path in more) total[path] = (total[path] ?? 0) + more[path];
}

export const unreached = (counts: Counts): string[] => TO_REACH.filter((path) => !counts[path]);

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
