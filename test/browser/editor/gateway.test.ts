import { describe, expect, test } from 'vitest';
import { useChromium } from '../support/chromium.js';
import { ENTRIES } from '../support/editor-page.js';
import { SETTINGS, editorRig } from '../support/editor-rig.js';

const newPage = useChromium();

const [FIRST, SECOND] = ['first-password', 'second-password'].map(btoa);
const SECRET = {
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { namespace: 'default', name: 'credentials', labels: { app: 'api' } },
  data: { password: FIRST },
};

describe.each(ENTRIES)('a Secret through the gateway, on the %s build', (entry) => {
  async function open() {
    const page = await newPage();
    // Keeps every byte that the page fetches.
    await page.addInitScript(`{
      const plainFetch = fetch;
      window.received = '';
      window.fetch = async (...args) => {
        const response = await plainFetch(...args);
        const log = new WritableStream({ write: (text) => void (window.received += text) });
        response.clone().body?.pipeThrough(new TextDecoderStream()).pipeTo(log).catch(() => {});
        return response;
      };
    }`);
    const ui = await editorRig(page, { entry }, { objects: [SECRET, SETTINGS] });
    await page.getByRole('link', { name: 'Secret' }).click();
    await ui.field('data.password').waitFor();
    return ui;
  }

  test('its values are withheld, a rotation shows, and its labels are saved', async () => {
    const ui = await open();
    const password = ui.field('data.password');
    expect([
      await ui.badge('data.password'),
      await password.inputValue(),
      await password.isEditable(),
    ]).toEqual(['Withheld', '', false]);
    expect(await ui.button('Remove data.password').count()).toBe(0);

    await ui.field('metadata.labels.app').fill('web');
    await ui.add('Labels', 'tier', 'backend');
    ui.theyPatch({ data: { password: SECOND } });
    await expect.poll(() => password.getAttribute('placeholder')).toBe('Value withheld, revision 2');
    await ui.save();
    await ui.says('Saved.');
    expect(ui.stored().metadata.labels).toEqual({ app: 'web', tier: 'backend' });
    expect(ui.stored().data).toEqual({ password: SECOND });

    const received = () => ui.page.evaluate<string>('window.received');
    await expect.poll(received).toContain('backend');
    expect(await received()).not.toMatch(new RegExp(`${FIRST}|${SECOND}`));
  });

  test('a withheld key cannot be overwritten, and a new one is withheld once saved', async () => {
    const ui = await open();
    await ui.field('New key in Data').fill('password');
    await ui.button('Add to Data').click();
    expect(await ui.page.getByRole('region', { name: 'Data' }).innerText()).toContain('is read-only');

    await ui.add('Data', 'token', SECOND);
    expect(await ui.text('#stored')).toContain('a reload would lose them');
    expect(await ui.page.evaluate('JSON.stringify(sessionStorage)')).not.toContain(SECOND);
    await ui.save();
    await ui.says('Saved.');
    expect([await ui.badge('data.token'), await ui.value('data.token')]).toEqual(['Withheld', '']);
    expect(ui.stored().data).toEqual({ password: FIRST, token: SECOND });
  });

  test('the switch leads back to the ConfigMap', async () => {
    const ui = await open();
    expect(await ui.page.locator('[aria-current=page]').textContent()).toContain('Secret');
    await ui.page.getByRole('link', { name: 'ConfigMap' }).click();
    expect(await ui.value('data.colour')).toBe('blue');
  });
});
