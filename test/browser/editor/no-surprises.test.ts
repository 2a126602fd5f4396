import { expect, test } from 'vitest';
import { useChromium } from '../support/chromium.js';
import { SETTINGS, editorRig } from '../support/editor-rig.js';

const newPage = useChromium();
const open = async (change = {}) => editorRig(await newPage(), {}, { objects: [{ ...SETTINGS, ...change }] });

test('a caret between two changed lines stays a caret, at its line', async () => {
  const ui = await open({ data: { file: 'one\ntwo\nthree\nfour\nfive' } });
  await ui.field('data.file').focus();
  await ui.field('data.file').evaluate((area: HTMLTextAreaElement) => area.setSelectionRange(10, 10));
  ui.theyPatch({ data: { file: 'zero\n1\ntwo\nthree\nfour\n5' } });
  await expect.poll(() => ui.value('data.file')).toContain('zero');
  await ui.page.keyboard.type('X');
  expect(await ui.value('data.file')).toBe('zero\n1\ntwo\nthXree\nfour\n5');
});

test("Undo on a renamed key's row brings the old key back", async () => {
  const ui = await open();
  await ui.rename('data.colour', 'color');
  await ui.rename('data.color', 'hue');
  await ui.field('data.hue').fill('green');
  await ui.button('Undo data.hue').click();
  expect([await ui.patch(), await ui.value('data.colour')]).toEqual([null, 'blue']);
});

test('the save bar describes the present, and not an earlier save', async () => {
  const ui = await open();
  ui.page.on('dialog', (dialog) => dialog.accept());
  await ui.field('data.colour').fill('green');
  await ui.save();
  await ui.says('Saved.');
  await ui.field('data.colour').fill('pink');
  await ui.button('Discard edits').click();
  expect(await ui.text('#message')).toBe('No unsaved edits.');

  await ui.field('data.colour').fill('pink');
  ui.theyPatch({ data: { colour: 'red' } });
  await ui.button('Use server value').click();
  expect(await ui.text('#message')).toBe('No unsaved edits.');

  ui.cluster.inject({ type: 'status', status: 403, verb: 'patch' });
  await ui.field('data.colour').fill('pink');
  await ui.save();
  await ui.says('HTTP 403');
  await ui.button('Discard edits').click();
  await ui.field('data.size').fill('large');
  expect(await ui.text('#message')).toBe('1 unsaved edit.');
  expect(await ui.page.locator('#refusal').isVisible()).toBe(false);
});

test('Confirm says that a save was stored, and the timeline shows the race', async () => {
  const ui = await open();
  const releaseEcho = ui.cluster.holdEvents();
  ui.cluster.inject({ type: 'lost-response', status: 502, verb: 'patch' });
  await ui.field('data.colour').fill('green');
  await ui.save();
  await ui.button('Confirm current state').click();
  await ui.says('Confirmed: the save was stored. No unsaved edits.');
  releaseEcho();

  const version = `v${ui.stored().metadata.resourceVersion}`;
  await expect.poll(() => ui.text('#marbles')).toContain(`-${version}`);
  const lines = ((await ui.text('#marbles')) ?? '').split('\n').slice(1);
  const columns = ['PATCH', '502', 'GET', `ok(${version})`, `-${version}`].map((marble) =>
    Math.max(...lines.map((line) => line.indexOf(marble))),
  );
  expect(columns).toEqual(columns.filter((column) => column > 0).sort((a, b) => a - b));
});

test('a click that ends a rename counts, although the rename moves the button', async () => {
  const ui = await open();
  await ui.field('New key in Data').fill('shape');
  await ui.field('Key of data.colour').fill('color');
  await ui.button('Add to Data').click();
  expect(await ui.patch()).toEqual({ data: { colour: null, color: 'blue', shape: '' } });

  await ui.field('Key of data.color').fill('size');
  await ui.button('Remove data.size').click();
  expect(await ui.badge('data.size')).toBe('Removed');
});

test('Disconnect offers Reconnect, which keeps the draft without a question', async () => {
  const ui = await open();
  await ui.field('data.colour').fill('green');
  await ui.button('Disconnect').click();
  expect(await ui.focus()).toMatchObject({ name: 'Reconnect' });
  await Promise.all([ui.page.waitForEvent('load'), ui.button('Reconnect').click()]);
  await ui.is('Live');
  await ui.save();
  await ui.says('Saved.');
  expect(ui.stored().data.colour).toBe('green');
});

test('after Back, the picker names the object that is open', async () => {
  const ui = await open();
  await ui.field('Name').fill('other');
  await ui.button('Open').click();
  await ui.page.getByText('There is no ConfigMap named other').waitFor();
  await ui.page.goBack();
  await ui.field('data.colour').waitFor();
  expect(await ui.value('Name')).toBe('settings');
});
