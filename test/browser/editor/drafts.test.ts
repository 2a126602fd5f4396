import { expect, test } from 'vitest';
import { useChromium } from '../support/chromium.js';
import { SETTINGS, editorRig } from '../support/editor-rig.js';

const newPage = useChromium();
const open = async (change = {}) => editorRig(await newPage(), {}, { objects: [{ ...SETTINGS, ...change }] });

async function reload(ui) {
  ui.page.once('dialog', (dialog) => dialog.accept());
  await ui.page.reload();
  await ui.is('Live');
}

test("a colleague's lines are merged, and Undo and Redo move only the person's own typing", async () => {
  const ui = await open({ data: { file: 'a\nb\nc' } });
  await ui.field('data.file').press('Control+End');
  await ui.page.keyboard.insertText('!');
  ui.theyPatch({ data: { file: 'A\nb\nc' } });
  await expect.poll(() => ui.value('data.file')).toBe('A\nb\nc!');
  await ui.page.keyboard.press('Control+z');
  expect([await ui.value('data.file'), await ui.button('Undo').isEnabled()]).toEqual(['A\nb\nc', false]);
  await ui.button('Redo').click();
  await ui.save();
  await ui.says('Saved.');
  expect(ui.stored().data.file).toBe('A\nb\nc!');
});

test('a reload keeps edits, a conflict, a rename, and a recovery copy', async () => {
  const ui = await open();
  await ui.field('data.colour').fill('green');
  await ui.rename('data.size', 'scale');
  ui.cluster.holdEvents();
  ui.theyPatch({ data: { colour: 'red' } });
  await reload(ui);
  ui.cluster.clearFaults();
  await ui.says('1 conflict');
  expect(await ui.text('#stored')).toContain('before the reload is back');
  await ui.button('Undo data.scale').click();
  expect(await ui.patch()).toEqual({ data: { colour: 'green' } });

  ui.cluster.recreate(SETTINGS);
  await ui.button('Open the replacement').waitFor();
  await reload(ui);
  await ui.recovery.getByText('Edits to an earlier object').waitFor();
  expect(await ui.recovery.locator('ins').allTextContents()).toEqual(['green']);
  expect(await ui.value('data.colour')).toBe('red');
});

test('a save that a reload cut short is confirmed before the next', async () => {
  const ui = await open();
  ui.cluster.inject({ type: 'lost-request', silent: true, verb: 'patch' });
  await ui.field('data.colour').fill('green');
  await ui.save();
  await expect.poll(() => ui.calls().length).toBe(1);
  await reload(ui);
  await ui.says('may or may not have been made');
  await ui.button('Confirm current state').click();
  await ui.says('Confirmed: the save was not stored. 1 unsaved edit.');
});

test('a tool that manages the object is named once there is an edit', async () => {
  const labels = { 'argocd.argoproj.io/instance': 'shop' };
  const ui = await open({ metadata: { ...SETTINGS.metadata, labels } });
  expect(await ui.text('#managed')).toBe('');
  await ui.field('data.colour').fill('green');
  expect(await ui.text('#managed')).toMatch(/^The Argo CD Application shop manages this object/);
});
