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

it('stays on the page that was opened while a new object was being created', async () => {
  const tab = await open(`${await serveConsole('--demo')}/caches`, false);
  tab.page.on('dialog', (dialog) => dialog.accept());
  const release = await tab.hold('POST');
  await tab.field('Name').fill('pages');
  await tab.button('Create').click();
  await tab.follow(/^sessions/);
  await tab.page.getByText('Live', { exact: true }).waitFor();
  expect(await release('/caches')).toBe(201);
  await tab.page.getByRole('link', { name: /^pages/ }).waitFor();
  expect(tab.page.url()).toMatch(/caches\/default\/sessions$/);
});

it("does not show the result of one Deployment's action on the next", async () => {
  const tab = await open(`${await serveConsole('--demo')}/deployments/default/api`);
  // An unsaved draft opens at once, so the page keeps its components.
  await tab.field('Replicas').fill('7');
  await tab.follow(/^web ?default/);
  await tab.image('web').waitFor();
  const release = await tab.hold('PATCH');
  await tab.button('Restart').click();
  await tab.button('Scale').click();
  await tab.follow('api unsaved');
  await tab.changes.getByText('spec.replicas').waitFor();
  expect(await release('/scale')).toBe(200);
  await tab.changes.getByText('Dry run passed').waitFor();
  expect(await tab.page.locator('app-deployment-actions [role=status]').textContent()).toBe('');
});
