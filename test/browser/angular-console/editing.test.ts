import { expect, it } from 'vitest';
import { serveConsole, useConsole } from './support.js';

const open = useConsole();

/** Opens an object of a new demo cluster. `demo` is somebody else who acts on that object. */
async function openDemo(resource: string, name: string) {
  const origin = await serveConsole('--demo');
  const group = resource === 'deployments' ? 'apps' : undefined;
  const scope = { group, version: 'v1', resource, namespace: 'default', name };
  const tab = await open(`${origin}/${resource}/default/${name}`);
  const demo = async (action: string, body = {}) => {
    const response = await tab.page.request.post(`${origin}/demo/${action}`, { data: { scope, ...body } });
    expect(response.status()).toBe(204);
  };
  return { ...tab, demo };
}

it('keeps the caret on its line when somebody else changes the lines around it', async () => {
  const { page, field, demo } = await openDemo('configmaps', 'settings');
  const text = field('server.conf');
  for (const key of ['Control+Home', 'ArrowDown', 'End']) await text.press(key);
  await demo('edit', { path: ['data', 'server.conf'], value: 'listen 80\nworkers 4\nlog_level debug\n' });
  await expect.poll(() => text.inputValue()).toContain('debug');
  await page.keyboard.type('2');
  expect(await text.inputValue()).toBe('listen 80\nworkers 42\nlog_level debug\n');
});

it.each(['Use theirs', 'Discard'])('undoes only later typing in the YAML after %s', async (choice) => {
  const { page, yaml, field, button, changes, demo } = await openDemo('deployments', 'web');
  await yaml.typeAfter('replicas: 3', '');
  await page.keyboard.press('Backspace');
  await page.keyboard.type('7');
  await demo('edit', { path: ['spec', 'replicas'], value: 5 });
  await changes.getByText('The server now has 5').waitFor();
  await button(choice).click();
  await yaml.typeAfter('image: nginx:1.27', '.1');
  await changes.getByText('nginx:1.27.1').waitFor();
  for (let count = 0; count < 4; count++) await page.keyboard.press('Control+z');
  await expect.poll(() => changes.getByRole('status').innerText()).toBe('None.');
  expect(await field('Replicas').inputValue()).toBe('5');
});

it('asks before the replacement takes the place of a draft', async () => {
  const { page, image, button, demo } = await openDemo('deployments', 'web');
  await image('web').fill('mine:1');
  await demo('replace');
  const answers = ['dismiss', 'accept'];
  page.on('dialog', (dialog) => dialog[answers.shift()!]());
  await button('Open the replacement').click();
  expect([answers, await image('web').inputValue()]).toEqual([['accept'], 'mine:1']);
  await button('Open the replacement').click();
  await expect.poll(() => image('web').inputValue()).toBe('nginx:1.27');
});

it("does not claim to know what became of a Secret's value", async () => {
  const { field, changes, demo } = await openDemo('secrets', 'credentials');
  await field('password').fill('mine');
  await demo('edit', { path: ['data', 'password'], value: null });
  expect(await changes.getByRole('alert').innerText()).toContain('written or removed');
});

it('says that a new entry is not added yet, and asks before a reload loses it', async () => {
  const { page, field } = await openDemo('configmaps', 'settings');
  const note = () => page.getByRole('group', { name: 'Data' }).getByRole('status').innerText();
  await field('New key').pressSequentially('colour');
  await expect.poll(note).toBe('This key exists already.');
  await page.keyboard.type('s');
  await expect.poll(note).toBe('This entry is not saved until you add it.');

  const asked: string[] = [];
  page.on('dialog', (dialog) => {
    asked.push(dialog.type());
    return dialog.accept();
  });
  await page.reload();
  expect(asked).toEqual(['beforeunload']);
});

it('keeps a number typed for Scale when somebody else scales, and otherwise follows', async () => {
  const { field, button, demo } = await openDemo('deployments', 'web');
  const counts = () => Promise.all([field('Replicas').inputValue(), field('Scale to').inputValue()]);
  await field('Scale to').fill('6');
  await demo('edit', { path: ['spec', 'replicas'], value: 2 });
  await expect.poll(counts).toEqual(['2', '6']);
  await button('Scale').click();
  await expect.poll(counts).toEqual(['6', '6']);
  await demo('edit', { path: ['spec', 'replicas'], value: 4 });
  await expect.poll(counts).toEqual(['4', '4']);
});

it("asks before a deleted object's draft is discarded, and then no longer offers it", async () => {
  const { page, image, button, demo } = await openDemo('deployments', 'web');
  await image('web').fill('mine:1');
  await demo('delete');
  await page.getByText('Your draft is here to copy from.').waitFor();
  const answers = ['dismiss', 'accept'];
  page.on('dialog', (dialog) => dialog[answers.shift()!]());
  await button('Discard').click();
  expect([answers, await image('web').inputValue()]).toEqual([['accept'], 'mine:1']);
  await button('Discard').click();
  await expect.poll(() => page.getByText('Your draft is here to copy from.').count()).toBe(0);
});
