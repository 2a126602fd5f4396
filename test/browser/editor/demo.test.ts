import { describe, expect, test } from 'vitest';
import { useChromium } from '../support/chromium.js';
import { ENTRIES, PAGE_FOLDER, editorPage } from '../support/editor-page.js';
import { serve } from '../support/serve.js';

const newPage = useChromium();

describe.each(ENTRIES)('the demo panel, on the %s build', (entry) => {
  async function open(query = '') {
    const ui = editorPage(await newPage());
    await ui.page.goto(`${await serve('--demo', '--www', PAGE_FOLDER)}/?entry=${entry}${query}`);
    await ui.is('Live');
    return ui;
  }

  test('each button causes its hard case, and the draft outlives them all', async () => {
    const ui = await open();
    await ui.field('data.greeting').fill('Hi');
    await ui.button('Somebody else edits data.greeting').click();
    await ui.says('1 conflict');
    expect(await ui.focus()).toMatchObject({ name: 'data.greeting' });
    await ui.button('Keep mine').click();

    for (const [label, request] of [
      ['Drop the watch', /watch=/],
      ['Expire the history', /limit=500/],
    ]) {
      await Promise.all([ui.page.waitForRequest(request), ui.button(label).click()]);
      await ui.is('Live');
      expect(await ui.patch()).toEqual({ data: { greeting: 'Hi' } });
    }

    await ui.button('Lose the next response').click();
    await ui.page.getByText('its answer is lost').waitFor();
    await ui.save();
    await ui.says('may or may not have been made');
    await expect.poll(async () => (await ui.server()).data.greeting).toBe('Hi');
    await ui.button('Confirm current state').click();
    await ui.says(/^Confirmed.*No unsaved edits/);

    await ui.field('data.greeting').fill('Bye');
    await ui.button('Replace the object').click();
    await ui.button('Open the replacement').click();
    expect(await ui.value('data.greeting')).toBe('Hi');
    expect(await ui.recovery.locator('ins').allTextContents()).toEqual(['Bye']);

    await ui.button('Hand it to Argo CD').click();
    await ui.field('metadata.labels["argocd.argoproj.io/instance"]').waitFor();
    await ui.button('Delete the object').click();
    await ui.recovery.getByText('This object was deleted').waitFor();
    await ui.button('Restore the object').click();
    await ui.button('Open the replacement').click();

    await ui.button('Hold the next echo').click();
    await ui.page.getByText('stays silent').waitFor();
    await ui.field('data.greeting').fill('Late');
    await ui.save();
    await ui.says(/^Accepted/);
  });

  test("somebody else's edit of the Secret raises its revision", async () => {
    const ui = await open('&source=gateway');
    await ui.button('Somebody else edits data.password').click();
    await expect.poll(() => ui.field('data.password').getAttribute('placeholder')).toContain('revision 2');
  });
});
