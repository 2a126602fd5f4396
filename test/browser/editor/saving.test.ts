import { describe, expect, test } from 'vitest';
import { useChromium } from '../support/chromium.js';
import { ENTRIES } from '../support/editor-page.js';
import { editorRig } from '../support/editor-rig.js';

const newPage = useChromium();

describe.each(ENTRIES)('saving, on the %s build', (entry) => {
  const open = async (query = {}) => editorRig(await newPage(), { entry, ...query });

  test('a save is one conditional merge patch, and is done when its echo arrives', async () => {
    const ui = await open();
    const { uid, resourceVersion } = ui.stored().metadata;
    expect([await ui.text('#uid'), await ui.text('#version')]).toEqual([uid, resourceVersion]);
    expect(await ui.canSave()).toBe(false);

    await ui.field('data.colour').fill('green');
    expect(await ui.badge('data.colour')).toBe('Edited');
    expect(await ui.page.locator('#changes :is(code, del, ins)').allTextContents()).toEqual([
      'data.colour',
      'blue',
      'green',
    ]);
    expect(JSON.parse((await ui.text('#draft')) ?? '').data.colour).toBe('green');
    const releaseEcho = ui.cluster.holdEvents();
    await ui.save();
    await ui.says('Waiting for the watch');
    expect((await ui.server()).data.colour).toBe('blue');

    releaseEcho();
    await ui.says('Saved.');
    const writes = ui.cluster.requests.filter(({ verb }) => verb !== 'watch');
    expect(writes.map(({ headers, body }) => [headers['content-type'], body])).toEqual([
      ['application/merge-patch+json', { metadata: { uid, resourceVersion }, data: { colour: 'green' } }],
    ]);
    expect(await ui.text('#version')).toBe(ui.stored().metadata.resourceVersion);
    expect([await ui.patch(), await ui.badge('data.colour'), await ui.canSave()]).toEqual([null, '', false]);
  });

  test('typing goes on during a save, and typing into the saved field becomes a conflict', async () => {
    const ui = await open();
    const write = await ui.holdPatch();
    await ui.field('data.colour').fill('green');
    await ui.page.keyboard.press('Control+s');
    await write.held;
    expect(await ui.canSave()).toBe(false);
    await ui.page.keyboard.press('Control+s');
    await ui.field('data.size').fill('large');
    await ui.field('data.colour').fill('greenish');

    write.release();
    await ui.says('1 conflict');
    expect(await ui.focus()).toEqual({ name: 'data.colour', start: 8, end: 8 });
    expect(await ui.row('data.colour').locator('pre').textContent()).toBe('green');
    expect(await ui.row('data.colour').innerText()).toContain('with your own save');
    expect(ui.stored().data).toEqual({ colour: 'green', size: 'small' });

    await ui.button('Keep mine').click();
    await ui.save();
    await ui.says('Saved.');
    expect(ui.stored().data).toEqual({ colour: 'greenish', size: 'large' });
    expect(ui.calls()).toEqual(['patch 200', 'patch 200']);
  });

  test('a 409 is followed by a read that keeps the caret, and only another Save writes again', async () => {
    const ui = await open();
    const read = await ui.holdRead();
    ui.cluster.holdEvents();
    ui.theyPatch({ data: { size: 'large' } });
    await ui.field('data.colour').fill('green');
    await ui.page.keyboard.press('Control+s');
    await read.held;
    expect(await ui.canSave()).toBe(false);
    await ui.page.keyboard.press('ArrowLeft');

    read.release();
    await ui.says('the object had changed');
    expect(await ui.focus()).toEqual({ name: 'data.colour', start: 4, end: 4 });
    expect(await ui.value('data.size')).toBe('large');
    expect(ui.calls()).toEqual(['patch 409', 'get 200']);

    await ui.save();
    await expect.poll(ui.calls).toEqual(['patch 409', 'get 200', 'patch 200']);
    expect(ui.stored().data).toEqual({ colour: 'green', size: 'large' });
  });

  test('each conflict needs a decision before Save works', async () => {
    const ui = await open();
    await ui.field('data.colour').fill('green');
    await ui.field('data.size').fill('medium');
    ui.theyPatch({ data: { colour: 'red', size: 'large' } });
    await ui.says('2 conflicts');
    expect(await ui.row('data.colour').innerText()).not.toContain('your own save');
    await ui.page.keyboard.press('Control+s');

    await ui.row('data.colour').getByRole('button', { name: 'Use server value' }).press('Enter');
    expect(await ui.focus()).toMatchObject({ name: 'data.colour' });
    expect([await ui.value('data.colour'), await ui.canSave()]).toEqual(['red', false]);
    await ui.button('Keep mine').click();
    await ui.save();
    await ui.says('Saved.');
    expect(ui.stored().data).toEqual({ colour: 'red', size: 'medium' });
    expect(ui.calls()).toEqual(['patch 200']);
  });

  test('a removal on either side is a conflict that says so', async () => {
    const ui = await open();
    await ui.field('data.colour').fill('green');
    await ui.button('Remove data.size').click();
    ui.theyPatch({ data: { colour: null, size: 'large' } });
    await ui.says('2 conflicts');
    expect(await ui.row('data.colour').innerText()).toContain('The server no longer has this key');
    expect(await ui.row('data.size').innerText()).toContain('You removed this key');

    for (const name of ['data.colour', 'data.size']) await ui.row(name).getByText('Keep mine').click();
    await ui.save();
    await ui.says('Saved.');
    expect(ui.stored().data).toEqual({ colour: 'green' });
  });

  test('after a lost response, Save reads and does not write again', async () => {
    const ui = await open();
    ui.cluster.holdEvents();
    const loseResponse = (route) => route.fetch().then(() => route.abort('connectionreset'));
    await ui.page.route(/configmaps\/settings/, loseResponse, { times: 1 });
    await ui.field('data.colour').fill('green');
    await ui.save();
    await ui.says('may or may not have been made');
    expect(await ui.button('Confirm current state').isVisible()).toBe(true);

    await ui.save();
    await ui.says(/^Confirmed.*No unsaved edits/);
    expect(ui.calls()).toEqual(['patch 200', 'get 200']);
  });

  test('after a 502, nothing is written until a read succeeds', async () => {
    const ui = await open();
    ui.cluster.inject({ type: 'status', status: 502, verb: 'patch' });
    ui.cluster.inject({ type: 'status', status: 503, verb: 'get' });
    await ui.field('data.colour').fill('green');
    await ui.save();
    await ui.says(/may or may not.*HTTP 502/);
    await ui.button('Confirm current state').click();
    await ui.says(/The read failed.*HTTP 503/);
    await ui.save();
    await ui.says('Confirmed: the save was not stored. 1 unsaved edit.');
    expect(ui.stored().data.colour).toBe('blue');

    await ui.save();
    await ui.says('Saved.');
    expect(ui.calls()).toEqual(['patch 502', 'get 503', 'get 200', 'patch 200']);
  });

  test('an accepted write without an echo is confirmed on request, and not before', async () => {
    const ui = await open({ echoWaitMs: '1' });
    ui.cluster.holdEvents();
    await ui.field('data.colour').fill('green');
    await ui.save();
    await ui.says('the watch has not delivered it');
    expect(ui.calls()).toEqual(['patch 200']);

    await ui.button('Confirm current state').press('Enter');
    await ui.says(/^Confirmed.*No unsaved edits/);
    expect((await ui.server()).data.colour).toBe('green');
    expect(await ui.focus()).toMatchObject({ name: 'Save' });
    expect(ui.calls()).toEqual(['patch 200', 'get 200']);
  });

  /** An edit on a page whose clock stands still, and which will get no echo. */
  async function editWithoutEcho() {
    const page = await newPage();
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(3_600_000);
    const ui = await editorRig(page, { entry, echoWaitMs: '4000' });
    ui.cluster.holdEvents();
    await ui.field('data.colour').fill('green');
    return ui;
  }

  test('Confirm is withheld until echoWaitMs has passed', async () => {
    const ui = await editWithoutEcho();
    await ui.save();
    await ui.says('Waiting for the watch');
    await ui.page.clock.runFor(3999);
    expect(await ui.button('Confirm current state').isVisible()).toBe(false);
    await ui.page.clock.runFor(1);
    expect(await ui.button('Confirm current state').isVisible()).toBe(true);
    expect(ui.calls()).toEqual(['patch 200']);
  });

  test('Disconnect clears the timer that waits for the echo', async () => {
    const ui = await editWithoutEcho();
    // A disconnected page hides Confirm in any case, so only the timers show it. RxJS sets them as intervals.
    const timers = await ui.page.evaluateHandle(() => {
      const pending = new Map();
      const [set, clear] = [setInterval, clearInterval];
      Object.assign(window, {
        setInterval(work, delayMs) {
          const id = set(work, delayMs);
          pending.set(id, delayMs);
          return id;
        },
        clearInterval(id) {
          pending.delete(id);
          clear(id);
        },
      });
      return pending;
    });
    const delaysMs = () => timers.evaluate((pending) => [...pending.values()]);
    await ui.save();
    await ui.says('Waiting for the watch');
    expect(await delaysMs()).toContain(4000);

    await ui.button('Disconnect').click();
    await ui.is('Disconnected');
    expect(await delaysMs()).toEqual([]);
    await ui.page.clock.runFor(4000);
    expect([await ui.button('Confirm current state').isVisible(), ui.calls()]).toEqual([
      false,
      ['patch 200'],
    ]);
  });

  test('an edit that admission takes back stays dirty, with the warning', async () => {
    const ui = await open();
    ui.cluster.setAdmission(({ object, warn }) => {
      Object.assign(object.data as object, { colour: 'blue' });
      warn('colour is fixed');
    });
    await ui.field('data.colour').fill('green');
    await ui.save();
    await ui.says(/did not keep 1 edit.*colour is fixed/);
    expect([await ui.badge('data.colour'), await ui.value('data.colour')]).toEqual(['Not kept', 'green']);
  });

  test.each([401, 403, 429])('a %i shows its Status, keeps the draft and owes no read', async (status) => {
    const ui = await open();
    ui.cluster.inject({ type: 'status', status, message: 'Not today.', verb: 'patch' });
    await ui.field('data.colour').fill('green');
    await ui.save();
    await ui.says(`HTTP ${status}`);
    expect(await ui.page.getByRole('region', { name: 'Kubernetes Status' }).isVisible()).toBe(true);
    expect(await ui.status()).toMatchObject({ kind: 'Status', code: status, message: 'Not today.' });

    await ui.save();
    await ui.says('Saved.');
    expect(await ui.page.getByRole('region', { name: 'Kubernetes Status' }).isVisible()).toBe(false);
    expect(ui.calls()).toEqual([`patch ${status}`, 'patch 200']);
  });

  test('a 422 marks the field that caused it, until that is corrected', async () => {
    const ui = await open();
    await ui.add('Data', 'bad key', 'x');
    await ui.save();
    await ui.says('HTTP 422');
    expect(await ui.field('data["bad key"]').getAttribute('aria-invalid')).toBe('true');
    expect(await ui.row('data["bad key"]').innerText()).toContain('a valid config key');
    expect((await ui.status()).details.causes).toMatchObject([{ field: 'data[bad key]' }]);

    await ui.rename('data["bad key"]', 'good-key');
    expect(await ui.badge('data.good-key')).toBe('New');
    await ui.save();
    await ui.says('Saved.');
    expect(ui.stored().data['good-key']).toBe('x');
  });
});
