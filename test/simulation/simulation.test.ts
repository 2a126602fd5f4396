import { expect, test } from 'vitest';
import { campaign, explain, unreached } from './campaign.js';
import { run } from './run.js';
import { scenarioFor } from './scenario.js';
import { shrink } from './shrink.js';

test('400 seeds break no invariant and reach every hard path', () => {
  const { failed, counts } = campaign(1, 400);
  expect(
    failed
      .slice(0, 1)
      .map((seed) => explain(seed))
      .join(),
  ).toBe('');
  expect(unreached(counts)).toEqual([]);
});

test('a seed plays the same way every time', () => {
  const traces = [[], []].map((lines: string[]) => (run(scenarioFor(7), (line) => lines.push(line)), lines));
  expect(traces[0].length).toBeGreaterThan(10);
  expect(traces[1]).toEqual(traces[0]);
});

test('shrinking leaves only the steps that matter', () => {
  const scenario = scenarioFor(7);
  const steps = [...scenario.steps, { waitMs: 1 }, ...scenario.steps];
  const shrunk = shrink({ ...scenario, steps }, (it) => it.steps.some((step: any) => step.waitMs === 1));
  expect(shrunk.steps).toEqual([{ waitMs: 1 }]);
  expect(shrunk.clients).toHaveLength(1);
});
