import { expect, test } from 'vitest';
import { campaign, explain } from './campaign.js';
import { SETTINGS, enumerate } from './enumeration/enumerate.js';
import { scenarioFor } from './generate.js';
import { run } from './run.js';
import { shrink } from './shrink.js';

test('200 seeds break no rule', () => {
  const { failed } = campaign(1, 200);
  expect(
    failed
      .slice(0, 1)
      .map((seed) => explain(seed))
      .join(),
  ).toBe('');
});

test.each(SETTINGS)('no story of two moves breaks a rule: %j', (setting) => {
  const { stories, report } = enumerate(setting, 2);
  expect(report).toBe('');
  expect(stories).toBeGreaterThan(20);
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
