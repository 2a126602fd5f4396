import { describe, expect, test } from 'vitest';
import { useChromium } from '../support/chromium.js';
import { ENTRIES } from '../support/editor-page.js';
import { SETTINGS, editorRig } from '../support/editor-rig.js';

const newPage = useChromium();

describe.each(ENTRIES)('the address, on the %s build', (entry) => {
  test('entry chooses the files that are loaded', async () => {
    const page = await newPage();
    const files: string[] = [];
    page.on('request', (request) => files.push(new URL(request.url()).pathname));
    await editorRig(page, { entry });
    expect(files.filter((file) => /\/(index|bundle|rxjs)\.js$/.test(file)).sort()).toEqual(
      entry === 'bundle' ? ['/krm-rx/bundle.js'] : ['/krm-rx/index.js', '/rxjs.js'],
    );
  });

  test('proxy, namespace and name choose the object, and the picker changes them', async () => {
    const other = { ...SETTINGS, metadata: { namespace: 'app', name: 'flags' }, data: { beta: 'on' } };
    const query = { entry, proxy: '/base/k8s', namespace: 'app', name: 'flags' };
    const ui = await editorRig(await newPage(), query, { objects: [other, SETTINGS], base: '/base' });
    expect([await ui.text('h1'), await ui.value('data.beta')]).toEqual(['ConfigMap app/flags', 'on']);
    expect(await ui.page.getByText('Try the hard cases').isVisible()).toBe(false);

    await ui.field('Namespace').fill('default');
    await ui.field('Name').fill('settings');
    await ui.button('Open').click();
    expect(await ui.value('data.colour')).toBe('blue');
    expect(new URL(ui.page.url()).searchParams.get('entry')).toBe(entry);
  });

  test('an object that does not exist opens once it is created', async () => {
    const ui = await editorRig(await newPage(), { entry }, { objects: [] });
    expect(await ui.page.getByText('There is no ConfigMap named settings in default.').isVisible()).toBe(
      true,
    );
    ui.cluster.create(SETTINGS);
    expect(await ui.value('data.colour')).toBe('blue');
    expect(await ui.page.locator('#placeholder').isVisible()).toBe(false);
  });

  test.each([
    [{ echoWaitMs: '5s' }, 'echoWaitMs must be a whole number'],
    [{ echoWaitMs: '-1' }, 'echoWaitMs must be a whole number'],
    [{ source: 'other' }, 'source must be native or gateway'],
    [{ proxy: '//HOST/k8s' }, 'proxy must be a path on this origin'],
    [{ proxy: '/\\HOST/k8s' }, 'proxy must be a path on this origin'],
    [{ source: 'gateway', gateway: 'http://HOST/' }, 'gateway must be a path on this origin'],
    [{ namespace: '..' }, 'This address cannot be opened'],
    [{ proxy: '/nothing' }, 'HTTP 404'],
  ])('%j is refused with its cause', async (query, cause) => {
    const ui = await editorRig(await newPage(), { entry, ...query }, { live: false });
    await expect.poll(() => ui.text('#placeholder')).toContain(cause);
  });
});
