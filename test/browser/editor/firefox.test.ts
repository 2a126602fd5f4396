import { expect, onTestFinished, test } from 'vitest';
import { accessibilityFaults } from '../support/editor-accessibility.js';
import { PAGE_FOLDER } from '../support/editor-page.js';
import { launchFirefox } from '../support/firefox.js';
import { serve } from '../support/serve.js';

test('the main path in Firefox: edit, conflict, undo, reload, save and deletion, all accessible', async () => {
  const [browser, origin] = await Promise.all([launchFirefox(), serve('--demo', '--www', PAGE_FOLDER)]);
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const errors: unknown[] = [];
  page.on('pageerror', (error) => errors.push(error));
  await page.setViewport({ width: 1280, height: 1200 });

  const read = (selector, property = 'textContent') =>
    page.evaluate(`document.querySelector(${JSON.stringify(selector)})?.${property}`).catch(() => undefined);
  const shows = (selector, text) => expect.poll(() => read(selector)).toContain(text);
  const press = (label) =>
    page.click(`::-p-xpath(//button[.="${label}"][not(ancestor-or-self::*[@hidden])])`);
  const colour = '[aria-label="data.colour"]';

  await page.goto(origin);
  await shows('#connection', 'Live');
  await shows('#demo-actions', 'Delete the object');
  await page.click(colour);
  await page.keyboard.type('ish');
  await press('Somebody else edits data.colour');
  await shows('#message', '1 conflict');
  await shows('[data-key=colour] .writer', 'Set by kubectl-edit');
  expect(await accessibilityFaults(page)).toEqual([]);
  await press('Keep mine');

  // The click ends the rename, which adds a row above the button.
  await page.click('[aria-label="Key of data.greeting"]');
  await page.keyboard.type('s');
  await page.click('[aria-label=\'Remove data["server.conf"]\']');
  await shows('#message', '4 unsaved edits');
  await page.click('#undo');
  await shows('#message', '3 unsaved edits');

  await press('Disconnect');
  await press('Reconnect');
  await shows('#stored', 'before the reload is back');
  await shows('#connection', 'Live');
  await press('Save');
  await shows('#message', 'Saved.');
  const stored = await fetch(`${origin}/k8s/api/v1/namespaces/default/configmaps/settings`);
  const { data } = await stored.json();
  expect([data.colour, Object.keys(data).sort()]).toEqual([
    'blueish',
    ['colour', 'greetings', 'server.conf'],
  ]);

  await page.type(colour, '!');
  await press('Delete the object');
  await shows('.recovery h2', 'This object was deleted');
  expect([await accessibilityFaults(page), errors]).toEqual([[], []]);
});
