import { expect, it } from 'vitest';
import { serveConsole, useConsole } from './support.js';

const open = useConsole();

it('scrolls, sorts and filters 10,000 live Pods with only the visible rows in the page', async () => {
  const { page, field, button } = await open(await serveConsole('--demo', '--pods', '10000'));
  const rows = page.getByRole('rowgroup').getByRole('row');
  const firstRow = () => rows.first().getByRole('cell').allInnerTexts();
  await page.getByText(/^10,0\d\d found$/).waitFor();
  await expect.poll(firstRow).toContainEqual(expect.stringMatching(/^api-/));
  expect(await rows.count()).toBeLessThan(100);

  await page.getByRole('rowgroup').evaluate((viewport) => viewport.scrollTo(0, viewport.scrollHeight));
  await expect.poll(() => rows.last().innerText()).toMatch(/^worker-/);

  await field('Filter').fill('Mailer-99 payments');
  await button('name').click();
  await expect.poll(firstRow).toContain('mailer-9961');

  // The demo crashes other Pods each second.
  await field('Filter').fill('CrashLoop');
  await expect.poll(firstRow).toContain('CrashLoopBackOff');
  const [crashed] = await firstRow();
  await expect.poll(async () => (await firstRow())[0] ?? crashed).not.toBe(crashed);
});

it('follows a rollout to its end', async () => {
  const tab = await open(`${await serveConsole('--demo')}/deployments/default/web`);
  await tab.field('Replicas').fill('5');
  await tab.save();
  await expect
    .poll(() => tab.page.locator('app-rollout').innerText())
    .toMatch(/Rolled out\s+5 of 5 updated, 5 available/);
});

it('edits the custom resource, and takes no half-typed number', async () => {
  const tab = await open(`${await serveConsole('--demo')}/caches/default/sessions`);
  await tab.field('Size in GiB').press('End');
  await tab.page.keyboard.type('-');
  await tab.field('Persistent').uncheck();
  await expect
    .poll(() => tab.changes.locator('.change').allInnerTexts())
    .toEqual([expect.stringContaining('spec.persistent')]);
  expect(await tab.problems()).toEqual([expect.stringMatching(/\w/)]);
});
