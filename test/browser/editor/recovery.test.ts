import { describe, expect, test } from 'vitest';
import { useChromium } from '../support/chromium.js';
import { ENTRIES } from '../support/editor-page.js';
import { SETTINGS, editorRig } from '../support/editor-rig.js';

const newPage = useChromium();

describe.each(ENTRIES)('recovery, on the %s build', (entry) => {
  async function openWithEdit() {
    const page = await newPage({ permissions: ['clipboard-read', 'clipboard-write'] });
    const ui = await editorRig(page, { entry });
    await ui.field('data.colour').fill('green');
    return ui;
  }

  async function copyOut(ui) {
    await ui.button('Copy as a merge patch').click();
    await ui.recovery.getByText('Copied.').waitFor();
    return JSON.parse(await ui.page.evaluate(() => navigator.clipboard.readText()));
  }

  // A resumed watch may first probe its checkpoint, with a list of one item.
  const snapshots = ({ cluster }) =>
    cluster.requests.filter(({ verb, query }) => verb === 'list' && query.limit !== '1');

  test('a deleted object leaves its edits to copy out', async () => {
    const ui = await openWithEdit();
    ui.cluster.delete(SETTINGS);
    await ui.recovery.getByText('This object was deleted').waitFor();
    expect(await ui.recovery.locator('ins').allTextContents()).toEqual(['green']);
    expect(await ui.button('Save').count()).toBe(0);
    expect(await ui.button('Open the replacement').count()).toBe(0);
    await ui.page.keyboard.press('Control+s');
    expect(await copyOut(ui)).toEqual({ data: { colour: 'green' } });
    expect(ui.calls()).toEqual([]);
  });

  test('a replacement opens on request, without the old edits, which stay beside it', async () => {
    const ui = await openWithEdit();
    const oldUID = ui.stored().metadata.uid;
    const { uid } = ui.cluster.recreate(SETTINGS, { data: { colour: 'red' } }).metadata;
    await ui.recovery.getByText('This object was replaced').waitFor();
    expect([await ui.text('#uid'), await ui.field('data.colour').count()]).toEqual([oldUID, 0]);
    expect(await copyOut(ui)).toEqual({ data: { colour: 'green' } });

    await ui.button('Open the replacement').click();
    expect([await ui.text('#uid'), await ui.value('data.colour'), await ui.patch()]).toEqual([
      uid,
      'red',
      null,
    ]);
    expect(await ui.recovery.locator('ins').allTextContents()).toEqual(['green']);
    ui.page.once('dialog', (dialog) => dialog.dismiss());
    await ui.button('Discard this copy').click();
    expect(await ui.recovery.count()).toBe(1);
    ui.page.once('dialog', (dialog) => dialog.accept());
    await ui.button('Discard this copy').click();
    expect(await ui.recovery.count()).toBe(0);

    await ui.field('data.size').fill('large');
    await ui.save();
    await ui.says('Saved.');
    expect(ui.stored().data).toEqual({ colour: 'red', size: 'large' });
    expect(ui.calls()).toEqual(['patch 200']);
  });

  test('the offer follows the name through further replacements and deletions', async () => {
    const ui = await openWithEdit();
    ui.cluster.recreate(SETTINGS);
    await ui.button('Open the replacement').waitFor();
    ui.cluster.delete(SETTINGS);
    await ui.recovery.getByText('This object was deleted').waitFor();
    const { uid } = ui.cluster.create(SETTINGS).metadata;
    await ui.button('Open the replacement').click();
    expect(await ui.text('#uid')).toBe(uid);
  });

  test('a save to an object that was replaced unseen writes nothing, and says why', async () => {
    const ui = await openWithEdit();
    const release = ui.cluster.holdEvents();
    ui.cluster.recreate(SETTINGS);
    await ui.save();
    await ui.says('deleted or replaced');
    expect(ui.calls()).toEqual(['patch 409', 'get 200']);
    release();
    await ui.button('Open the replacement').waitFor();
    expect(await copyOut(ui)).toEqual({ data: { colour: 'green' } });
    expect(ui.stored().data.colour).toBe('blue');
  });

  test('a dropped watch resumes without a snapshot, and keeps the draft and its conflict', async () => {
    const ui = await openWithEdit();
    ui.theyPatch({ data: { colour: 'red' } });
    await ui.says('1 conflict');
    const watch = await ui.holdWatch();
    ui.cluster.dropWatches();
    await watch.held;
    ui.theyPatch({ data: { size: 'large' } });
    await ui.says('Catching up');
    await ui.page.keyboard.type('ish');

    watch.release();
    await expect.poll(() => ui.value('data.size')).toBe('large');
    await ui.says('1 conflict');
    expect([await ui.value('data.colour'), snapshots(ui).length]).toEqual(['greenish', 0]);
  });

  test.each([
    ['a dropped watch', (cluster) => cluster.dropWatches(), 0],
    ['expired history', (cluster) => cluster.expireHistory(), 1],
  ])('after %s the draft is kept, and Save waits for the next watch', async (_, trouble, lists) => {
    const ui = await openWithEdit();
    let accept;
    const accepted = new Promise((resolve) => (accept = resolve));
    const waiting = new Promise<void>((resolve) => {
      void ui.page
        .route(/watch=/, async (route) => {
          if (snapshots(ui).length === lists) {
            resolve();
            await accepted;
          }
          await route.continue();
        })
        .then(() => trouble(ui.cluster));
    });
    await waiting;
    ui.theyPatch({ data: { size: 'large' } });
    await ui.says('Catching up');
    expect([await ui.value('data.colour'), await ui.canSave()]).toEqual(['green', false]);

    accept();
    await ui.is('Live');
    await expect.poll(() => ui.value('data.size')).toBe('large');
    expect(await ui.focus()).toEqual({ name: 'data.colour', start: 5, end: 5 });
    await ui.save();
    await ui.says('Saved.');
    expect(ui.stored().data).toEqual({ colour: 'green', size: 'large' });
    expect(snapshots(ui)).toHaveLength(lists);
  });

  test('a watch that has stopped says why, and Reconnect keeps the draft', async () => {
    const ui = await openWithEdit();
    const signIn = ui.cluster.inject({ type: 'status', status: 401, count: Infinity });
    ui.cluster.dropWatches();
    await ui.says(/has stopped.*HTTP 401/);
    expect(await ui.canSave()).toBe(false);
    signIn();
    await ui.button('Reconnect').click();
    await ui.save();
    await ui.says('Saved.');
    expect(ui.stored().data.colour).toBe('green');
  });

  test('Disconnect ends the watch, and lets a write in flight land without showing it', async () => {
    const ui = await openWithEdit();
    const write = await ui.holdPatch();
    await ui.save();
    await write.held;
    await ui.button('Disconnect').click();
    await ui.is('Disconnected');
    await expect.poll(() => ui.cluster.openWatches).toBe(0);
    await ui.says('The last save may have been made');
    const before = await ui.page.locator('body').ariaSnapshot();

    const answered = ui.page.waitForResponse((response) => response.request().method() === 'PATCH');
    write.release();
    expect((await answered).status()).toBe(200);
    // A further round trip gives the page its turn to act on that answer.
    await ui.page.evaluate("fetch('/').then((response) => response.text())");
    expect(ui.stored().data.colour).toBe('green');
    expect(await ui.page.locator('body').ariaSnapshot()).toBe(before);
    expect([await ui.canSave(), await ui.field('data.colour').isEditable()]).toEqual([false, false]);
    expect(ui.calls()).toEqual(['patch 200']);
  });

  test('leaving with edits asks first, and then ends the watch', async () => {
    const ui = await openWithEdit();
    await ui.field('data.colour').click();
    expect(ui.cluster.openWatches).toBe(1);
    const asked: string[] = [];
    ui.page.on('dialog', (dialog) => {
      asked.push(dialog.type());
      void dialog.accept();
    });
    await ui.page.goto('about:blank');
    expect(asked).toEqual(['beforeunload']);
    await expect.poll(() => ui.cluster.openWatches).toBe(0);
  });
});
