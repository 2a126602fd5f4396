import { describe, expect, test } from 'vitest';
import { useChromium } from '../support/chromium.js';
import { ENTRIES } from '../support/editor-page.js';
import { LAST_APPLIED, SETTINGS, editorRig } from '../support/editor-rig.js';

const newPage = useChromium();

describe.each(ENTRIES)('the form, on the %s build', (entry) => {
  const open = async (change = {}) =>
    editorRig(await newPage(), { entry }, { objects: [{ ...SETTINGS, ...change }] });

  test('keys are added, renamed and removed, in data and in annotations', async () => {
    const ui = await open();
    await ui.add('Data', ' shape ', 'round');
    await ui.rename('data.colour', 'color');
    expect(await ui.focus()).toMatchObject({ name: 'Key of data.color' });
    await ui.button('Remove data.size').click();
    await ui.add('Annotations', 'example.com/note', 'hi');
    await ui.rename('metadata.annotations.owner', 'team');
    const badges = await Promise.all(['data.shape', 'data.color', 'data.colour', 'data.size'].map(ui.badge));
    expect(badges).toEqual(['New', 'New', 'Removed', 'Removed']);

    await ui.save();
    await ui.says('Saved.');
    expect(ui.stored().data).toEqual({ color: 'blue', shape: 'round' });
    expect(ui.stored().metadata.annotations).toEqual({
      'example.com/note': 'hi',
      team: 'web',
      [LAST_APPLIED]: '{}',
    });
    expect(await ui.page.getByRole('region', { name: 'Data' }).getByRole('listitem').count()).toBe(2);
  });

  test('renaming a key back, Undo and Discard each leave no edit', async () => {
    const ui = await open();
    await ui.rename('data.colour', 'color');
    await ui.rename('data.color', 'colour');
    expect([await ui.patch(), await ui.row('data.colour').count()]).toEqual([null, 1]);
    expect(await ui.focus()).toMatchObject({ name: 'Key of data.colour' });

    await ui.button('Remove data.size').click();
    await ui.button('Undo data.size').click();
    expect(await ui.patch()).toBe(null);

    await ui.field('data.colour').fill('green');
    ui.page.once('dialog', (dialog) => dialog.dismiss());
    await ui.button('Discard edits').click();
    expect(await ui.value('data.colour')).toBe('green');
    ui.page.once('dialog', (dialog) => dialog.accept());
    await ui.button('Discard edits').click();
    expect([await ui.patch(), await ui.value('data.colour')]).toEqual([null, 'blue']);
  });

  test.each(['a click', 'the shortcut'])(
    'saving by %s includes a rename that is still being typed',
    async (way) => {
      const ui = await open();
      await ui.field('Key of data.colour').fill('color');
      if (way === 'a click') await ui.button('Save').click({ force: true });
      else await ui.page.keyboard.press('Control+s');
      await ui.says('Saved.');
      expect(ui.stored().data).toEqual({ color: 'blue', size: 'small' });
    },
  );

  test('a key that is empty, in use or maintained by kubectl is refused, and nothing changes', async () => {
    const ui = await open();
    const alerts = async () => (await ui.page.getByRole('alert').allTextContents()).join('');
    for (const [key, why] of [
      [' ', 'needs a name'],
      ['owner', 'is in use'],
      [LAST_APPLIED, 'is in use'],
    ]) {
      await ui.field('New key in Annotations').fill(key);
      await ui.button('Add to Annotations').click();
      expect(await alerts()).toContain(why);
    }
    await ui.rename('data.colour', 'size');
    expect(await alerts()).toContain('The key size is in use. It is still named colour.');
    expect([await ui.value('Key of data.colour'), await ui.patch()]).toEqual(['colour', null]);

    const machinery = `metadata.annotations["${LAST_APPLIED}"]`;
    expect([await ui.badge(machinery), await ui.field(machinery).isEditable()]).toEqual(['Read-only', false]);
    ui.theyPatch({ metadata: { annotations: { [LAST_APPLIED]: null } } });
    await ui.field(machinery).waitFor({ state: 'detached' });
    await ui.button('Add to Annotations').click();
    expect(await alerts()).toContain('is read-only');
    expect(await ui.patch()).toBe(null);
  });

  test('the first key of a map does not conflict with a first key from somebody else', async () => {
    const ui = await open({ data: undefined });
    await ui.add('Data', 'mine', '1');
    ui.theyPatch({ data: { theirs: '2' } });
    await ui.field('data.theirs').waitFor();
    await ui.save();
    await ui.says('Saved.');
    expect(ui.stored().data).toEqual({ mine: '1', theirs: '2' });
  });

  test('line breaks survive, and carriage returns go only from a value that is edited', async () => {
    const ui = await open({ data: { unix: '\na\n\n', edited: 'a\r\nb', untouched: 'a\r\nb' } });
    expect(await ui.row('data.untouched').innerText()).toContain('carriage returns');
    for (const name of ['data.unix', 'data.edited']) {
      await ui.field(name).press('Control+End');
      await ui.page.keyboard.type('c\n  d');
    }
    await ui.save();
    await ui.says('Saved.');
    expect(ui.stored().data).toEqual({ unix: '\na\n\nc\n  d', edited: 'a\nbc\n  d', untouched: 'a\r\nb' });
  });

  test('the focus and the selection stay through changes to other keys', async () => {
    const ui = await open();
    await ui.field('data.size').fill('medium');
    await ui.page.keyboard.press('ArrowLeft');
    await ui.page.keyboard.press('Shift+ArrowLeft');
    ui.theyPatch({ data: { before: '1', colour: null, zebra: '2' } });
    await ui.field('data.zebra').waitFor();
    expect(await ui.focus()).toEqual({ name: 'data.size', start: 4, end: 5 });

    await ui.field('Key of data.before').fill('half-typ');
    ui.theyPatch({ data: { before: '3' } });
    await expect.poll(() => ui.value('data.before')).toBe('3');
    expect(await ui.value('Key of data.before')).toBe('half-typ');
  });

  test('a focused input that is untouched follows the server, with the caret at the same word', async () => {
    const ui = await open({ data: { text: 'one two three' } });
    await ui.field('data.text').press('End');
    await ui.page.keyboard.press('Control+ArrowLeft');
    ui.theyPatch({ data: { text: 'zero one two three' } });
    await expect.poll(() => ui.value('data.text')).toBe('zero one two three');
    expect(await ui.patch()).toBe(null);
    await ui.page.keyboard.type('and ');
    expect(await ui.patch()).toEqual({ data: { text: 'zero one two and three' } });
  });

  test('markup in keys, values, conflicts, refusals and recovery copies stays text', async () => {
    const markup = '</textarea></pre><img id="injected" src="x">';
    const ui = await open({ data: { colour: markup } });
    const shownIn = async (selector) => {
      await expect.poll(() => ui.page.locator(selector).first().textContent()).toContain(markup);
      expect(await ui.page.locator('#injected').count()).toBe(0);
    };
    expect(await ui.value('data.colour')).toBe(markup);
    await ui.add('Data', markup, markup);
    await shownIn('#changes');
    ui.cluster.inject({ type: 'status', status: 403, message: markup, verb: 'patch' });
    await ui.save();
    await shownIn('#message');
    await ui.field('data.colour').fill('green');
    ui.theyPatch({ data: { colour: `${markup}!` } });
    await shownIn('.conflict:visible');
    ui.cluster.delete(SETTINGS);
    await shownIn('.recovery');
  });

  test('keys that objects inherit are ordinary keys', async () => {
    const ui = await open();
    for (const key of ['__proto__', 'constructor']) await ui.add('Data', key, 'x');
    await ui.save();
    await ui.says('Saved.');
    expect(Object.keys(ui.stored().data).sort()).toEqual(['__proto__', 'colour', 'constructor', 'size']);
  });

  test('long text does not widen a narrow page', async () => {
    const ui = await open({ data: { ['k'.repeat(250)]: 'v'.repeat(2000) } });
    await ui.page.setViewportSize({ width: 320, height: 640 });
    await ui.field(`data.${'k'.repeat(250)}`).fill('w'.repeat(2000));
    ui.theyPatch({ data: { ['k'.repeat(250)]: 'x'.repeat(2000) } });
    await ui.says('1 conflict');
    expect(await ui.page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
  });
});
