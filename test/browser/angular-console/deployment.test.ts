import { describe, expect, it } from 'vitest';
import { useCluster } from './cluster.js';
import { useConsole } from './support.js';

const open = useConsole();
const given = useCluster();

function givenDeployment({
  env = [{ name: 'MODE', value: 'fast' }] as object[],
  metadata = {},
  user = 'admin',
} = {}) {
  const labels = { app: 'web' };
  const containers = [{ name: 'app', image: 'app:1', env }];
  const template = { metadata: { labels }, spec: { containers } };
  return given(
    '/apis/apps/v1',
    'deployments',
    {
      metadata,
      spec: { replicas: 2, selector: { matchLabels: labels }, template },
    },
    user,
  );
}

const containersOf = (deployment) => deployment.spec.template.spec.containers;

describe('the Deployment editor', () => {
  it('saves an image on the right container after kubectl inserts a sidecar before it', async () => {
    const web = await givenDeployment();
    const tab = await open(web.url);
    await tab.image('app').fill('app:2');
    const sidecar = {
      op: 'add',
      path: '/spec/template/spec/containers/0',
      value: { name: 'sidecar', image: 'side:1' },
    };
    await web.kubectl('patch', 'deployment', 'web', '--type=json', '-p', JSON.stringify([sidecar]));
    await tab.image('sidecar').waitFor();
    // These keys go to whatever has the focus, at its caret.
    await tab.page.keyboard.type('.1');
    await tab.save();
    expect(containersOf(await web.stored())).toMatchObject([
      sidecar.value,
      { name: 'app', image: 'app:2.1' },
    ]);
  });

  it('shows the second of two tabs a conflict, and lets it choose', async () => {
    const web = await givenDeployment();
    const [first, second] = [await open(web.url), await open(web.url)];
    await second.field('Replicas').fill('7');
    await first.field('Replicas').fill('5');
    await first.save();
    await second.changes.getByText('The server now has 5').waitFor();
    expect(await second.field('Replicas').getAttribute('class')).toContain('ng-invalid');
    expect([await second.field('Replicas').inputValue(), await second.button('Save').isDisabled()]).toEqual([
      '7',
      true,
    ]);

    await expect.poll(() => second.yaml.marked('warning')).toEqual(['replicas: 7']);

    await second.button('Keep mine').click();
    await second.save();
    expect((await web.stored()).spec.replicas).toBe(7);
    await expect.poll(() => first.field('Replicas').inputValue()).toBe('7');
  });

  it('warns in the dry run, and shows the 422 on its control', async () => {
    const web = await givenDeployment();
    const tab = await open(web.url);
    await tab.field('Replicas').fill('-1');
    await tab.image('app').fill('app:2');
    await tab.changes.getByText('Dry run refused').waitFor();
    await tab.button('Save').click();
    const invalid = tab.page.locator('input.ng-invalid');
    await expect
      .poll(() => invalid.evaluateAll((inputs: HTMLInputElement[]) => inputs.map(({ value }) => value)))
      .toEqual(['-1']);
    expect(await tab.page.locator('.field + .problem:not(:empty)').innerText()).toContain(
      'must be greater than or equal to 0',
    );

    await expect.poll(() => tab.yaml.marked('error')).toEqual(['replicas: -1']);

    await tab.field('Replicas').fill('1');
    await tab.changes.getByText('Dry run passed').waitFor();
    expect([await invalid.count(), (await web.stored()).metadata.generation]).toEqual([0, 1]);
  });

  it('keeps a draft through navigation, reconciled with what the server did meanwhile', async () => {
    const web = await givenDeployment();
    const tab = await open(web.url);
    await tab.field('Value of MODE').fill('careful');
    await tab.follow('Pods');
    await tab.page.getByRole('heading', { name: 'Pods' }).waitFor();
    await web.patch({ spec: { replicas: 4 } });
    await tab.follow('Deployments');
    await tab.follow(new RegExp(`${web.namespace} ?draft`));
    await expect.poll(() => tab.field('Replicas').inputValue()).toBe('4');
    await tab.save();
    expect(containersOf(await web.stored())[0].env).toEqual([{ name: 'MODE', value: 'careful' }]);
  });

  it('has one draft for the form and the YAML, and keeps text that does not parse', async () => {
    const web = await givenDeployment();
    const tab = await open(web.url);
    const { yaml } = tab;
    await tab.button('+ Add variable').click();
    await tab.field('Variable').last().pressSequentially('DEBUG');
    await tab.field('Value of DEBUG').fill('on');
    await expect.poll(yaml.text).toMatch(/name: DEBUG\n +value: ["']on["']/);

    await yaml.typeAfter('image: app:1', ': x');
    await expect.poll(() => yaml.marked('error')).toEqual([expect.stringContaining('image: app:1: x')]);
    const broken = await yaml.text();
    await web.patch({ spec: { replicas: 4 } });
    await expect.poll(() => tab.field('Replicas').inputValue()).toBe('4');
    expect([await yaml.text(), await tab.button('Save').isDisabled()]).toEqual([broken, true]);
    const asked = tab.page.waitForEvent('dialog').then((dialog) => dialog.dismiss());
    await Promise.all([asked, tab.follow('Pods')]);

    await yaml.typeAfter('image: app:1', '');
    for (let count = 0; count < 4; count++) await tab.page.keyboard.press('Backspace');
    await tab.page.keyboard.type('3');
    await expect.poll(yaml.text).toContain('replicas: 4');
    await expect.poll(() => tab.image('app').inputValue()).toBe('app:3');
    await tab.save();
    expect(containersOf(await web.stored())).toMatchObject([
      { image: 'app:3', env: [{}, { name: 'DEBUG', value: 'on' }] },
    ]);
  });

  it('keeps the draft of a deleted object, and links to it from other pages', async () => {
    const web = await givenDeployment();
    const tab = await open(web.url);
    await tab.image('app').fill('app:2');
    await web.kubectl('delete', 'deployment', 'web');
    await tab.page.getByText('This object was deleted').waitFor();
    await tab.follow('Pods');
    await tab.page.getByRole('table').waitFor();
    await tab.follow('web unsaved');
    await tab.page.getByText('This object was deleted').waitFor();
    expect([await tab.image('app').inputValue(), await tab.button('Save').isDisabled()]).toEqual([
      'app:2',
      true,
    ]);
  });

  it('restores a draft after a reload, and warns of the tool that manages the object', async () => {
    const web = await givenDeployment({ metadata: { labels: { 'argocd.argoproj.io/instance': 'shop' } } });
    const tab = await open(web.url);
    await tab.page.getByText('The Application shop manages this object').waitFor();
    await tab.image('app').fill('app:2');
    tab.page.on('dialog', (dialog) => void dialog.accept());
    await tab.follow('ConfigMaps');
    await tab.page.waitForURL('**/configmaps');
    await tab.page.reload();
    await tab.follow('web unsaved');
    await tab.page.getByText('Your unsaved draft was restored.').waitFor();
    await tab.save();
    expect(containersOf(await web.stored())[0].image).toBe('app:2');
  });

  it('undoes only the typing in the YAML after a change on the server, and refuses a misspelt field', async () => {
    const web = await givenDeployment();
    const { page, yaml, button, image } = await open(web.url);
    await yaml.typeAfter('image: app:1', '.5');
    await web.patch({ spec: { replicas: 10 } });
    await expect.poll(yaml.text).toContain('replicas: 10');
    await page.keyboard.type('x');
    await expect.poll(() => image('app').inputValue()).toBe('app:1.5x');
    for (let count = 0; count < 4; count++) await page.keyboard.press('Control+z');
    await expect.poll(() => image('app').inputValue()).toBe('app:1');
    expect(await yaml.text()).toContain('replicas: 10');

    await yaml.typeAfter('replicas: 10', '\npausd: true');
    await button('Save').click();
    await expect.poll(() => yaml.marked('error')).toEqual(['pausd: true']);
  });

  it('keeps line endings, names the source of a variable, and takes no half-typed number', async () => {
    const valueFrom = { fieldRef: { fieldPath: 'metadata.name' } };
    const web = await givenDeployment({
      env: [
        { name: 'TEXT', value: 'a\r\nb\nc' },
        { name: 'POD', valueFrom },
      ],
    });
    const tab = await open(web.url);
    await tab.page.getByText(/^from .*metadata\.name/s).waitFor();
    await tab.field('Value of TEXT').press('Control+End');
    await tab.page.keyboard.type('d');
    await tab.field('Replicas').press('End');
    await tab.page.keyboard.type('-');
    await expect.poll(tab.problems).toEqual([expect.stringContaining('number')]);
    await tab.save();
    const stored = await web.stored();
    expect(stored.spec.replicas).toBe(2);
    expect(containersOf(stored)[0].env).toMatchObject([{ value: 'a\r\nb\ncd' }, { valueFrom }]);
  });

  it('keeps the focus in a row that the server moves', async () => {
    const env = ['A', 'B', 'C'].map((name) => ({ name, value: name }));
    const web = await givenDeployment({ env });
    const tab = await open(web.url);
    await tab.field('Value of A').fill('be');
    const containers = [{ name: 'app', image: 'app:1', env: env.toReversed() }];
    await web.patch({ spec: { template: { spec: { containers } } } });
    await expect.poll(() => tab.field('Variable').first().inputValue()).toBe('C');
    await tab.page.keyboard.type('fore');
    expect(await tab.field('Value of A').inputValue()).toBe('before');
  });

  it('takes typing during a save as a further edit, and not as a conflict', async () => {
    const web = await givenDeployment();
    const tab = await open(web.url);
    await tab.page.route('**/k8s/**', async (route) => {
      const { searchParams } = new URL(route.request().url());
      if (route.request().method() === 'PATCH' && !searchParams.has('dryRun'))
        await tab.image('app').fill('app:3');
      await route.continue();
    });
    await tab.image('app').fill('app:2');
    await tab.button('Save').click();
    await tab.changes.getByText('Saved, except for the changes above.').waitFor();
    expect([containersOf(await web.stored())[0].image, await tab.problems()]).toEqual(['app:2', []]);
    await tab.page.unrouteAll({ behavior: 'wait' });
    await tab.save();
    expect(containersOf(await web.stored())[0].image).toBe('app:3');
  });

  it('says when a save did not arrive or was partly kept', async () => {
    const web = await givenDeployment();
    const tab = await open(web.url);
    const status = () => tab.changes.getByRole('status').innerText();
    await tab.image('app').fill('app:2');
    await tab.page.route('**/k8s/**', (route) =>
      route.request().method() === 'PATCH' ? route.abort() : route.continue(),
    );
    await tab.button('Save').click();
    await expect.poll(status).toBe('Not saved: the save did not arrive. Save again.');

    await tab.page.unrouteAll();
    // The server puts back the default of a field that is removed.
    await tab.field('YAML').press('Control+End');
    await tab.yaml.typeAfter('progressDeadlineSeconds', '');
    await tab.page.keyboard.press('Control+Shift+K');
    await tab.button('Save').click();
    await expect.poll(status).toBe('Partly saved: the server did not keep spec.progressDeadlineSeconds.');

    await tab.image('app').fill('app:3');
    await tab.button('Discard').click();
    await expect.poll(status).toBe('None.');
  });
});

describe('Restart and Scale', () => {
  it('replace and add Pods, and send nothing of a half-typed image', async () => {
    const web = await givenDeployment();
    // The selector matches this one too, but the Deployment does not own it.
    await web.kubectl('run', 'stranger', '--image=app:1', '--labels=app=web');
    const tab = await open(web.url);
    const pods = () => tab.page.getByRole('region', { name: 'Its Pods' }).getByRole('link').allInnerTexts();
    await expect.poll(pods).toHaveLength(2);
    const before = await pods();
    await tab.image('app').fill('app:');
    await tab.button('Restart').click();
    await expect
      .poll(async () => (await pods()).map((name) => before.includes(name)))
      .toEqual([false, false]);

    await tab.field('Scale to').fill('3');
    await tab.button('Scale').click();
    await expect
      .poll(() => tab.page.locator('app-rollout').innerText())
      .toMatch(/Rolled out\s+3 of 3 updated, 3 available/);
    await expect.poll(pods).toHaveLength(3);
    expect([containersOf(await web.stored())[0].image, await tab.image('app').inputValue()]).toEqual([
      'app:1',
      'app:',
    ]);
  });

  it('are offered only as far as the role allows', async () => {
    const web = await givenDeployment({ user: 'alice' });
    const grant = (resource, verbs) =>
      web.cluster.grant('alice', web.namespace, { group: 'apps', resource, verbs });
    await grant('deployments', ['get', 'list', 'watch']);
    const tab = await open(web.url);
    const enabled = async () => [
      await tab.button('Restart').isEnabled(),
      await tab.button('Scale').isEnabled(),
    ];
    await tab.page.getByText('Your role allows neither.').waitFor();
    expect(await enabled()).toEqual([false, false]);

    await grant('deployments/scale', ['patch']);
    await tab.page.reload();
    await expect.poll(enabled).toEqual([false, true]);
  });
});
