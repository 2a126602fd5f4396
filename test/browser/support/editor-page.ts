import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { root } from './serve.js';

/** The built editor page. */
export const PAGE_FOLDER = join(root, 'examples/native-editor/dist');

/** The two builds of the library that the page can load. */
export const ENTRIES = ['module', 'bundle'];

/** The editor page as a person meets it: by roles, names and text. */
export function editorPage(page: Page) {
  const field = (name) => page.getByRole('textbox', { name, exact: true });
  const button = (name) => page.getByRole('button', { name, exact: true });
  const text = (selector) => page.locator(selector).textContent();
  const json = async (selector) => JSON.parse((await text(selector)) ?? '');
  const row = (name) => page.getByRole('listitem').filter({ has: field(name) });

  return {
    page,
    field,
    button,
    row,
    text,
    value: (name) => field(name).inputValue(),
    badge: (name) => row(name).locator('.badge').textContent(),
    patch: () => json('#patch'),
    server: () => json('#server'),
    status: () => json('#status'),
    recovery: page.getByRole('region', { name: 'Recovery copy' }),
    canSave: () => button('Save').isEnabled(),
    save: () => button('Save').click(),
    /** Waits until the save bar says this. */
    says: (words) => expect.poll(() => text('#message')).toMatch(words),
    /** Waits until the connection's badge says this. */
    is: (label) => expect.poll(() => text('#connection')).toBe(label),
    /** The name of the focused control, with its selection. */
    focus: () =>
      page.evaluate(() => {
        const active = document.activeElement as HTMLTextAreaElement;
        return {
          name: active.ariaLabel ?? active.textContent,
          start: active.selectionStart,
          end: active.selectionEnd,
        };
      }),
    async add(map, key, value) {
      await field(`New key in ${map}`).fill(key);
      await page.keyboard.press('Enter');
      await page.keyboard.insertText(value);
    },
    async rename(name, key) {
      await field(`Key of ${name}`).fill(key);
      await page.keyboard.press('Enter');
    },
  };
}
