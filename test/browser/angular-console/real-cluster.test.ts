import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startCluster } from '../../../scripts/cluster/start-cluster.mjs';
import { clusterAt } from '../../cluster/support/cluster.js';
import { serveConsole, useConsole } from './support.js';

const open = useConsole();
let started;
let cluster: ReturnType<typeof clusterAt>;
beforeAll(async () => void (cluster = clusterAt((started = await startCluster()).info)));
afterAll(() => started?.stop());

/** Creates an object named web in a new namespace, and serves the console on its page. */
async function given(api, resource, content) {
  const namespace = await cluster.namespace();
  const collection = `${api}/namespaces/${namespace}/${resource}`;
  await cluster.post(collection, { metadata: { name: 'web' }, ...content });
  const origin = await serveConsole('--kubeconfig', cluster.kubeconfigs.admin);
  return {
    namespace,
    url: `${origin}/${resource}/${namespace}/web`,
    stored: () => cluster.get(`${collection}/web`),
    patch: (patch) =>
      cluster.kubectl(['-n', namespace, 'patch', resource, 'web', '-p', JSON.stringify(patch)]),
    kubectl: (...args) => cluster.kubectl(['-n', namespace, ...args]),
  };
}

function givenDeployment() {
  const labels = { app: 'web' };
  const containers = [{ name: 'app', image: 'app:1', env: [{ name: 'MODE', value: 'fast' }] }];
  const template = { metadata: { labels }, spec: { containers } };
  return given('/apis/apps/v1', 'deployments', {
    spec: { replicas: 2, selector: { matchLabels: labels }, template },
  });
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
    const yaml = tab.field('YAML');
    await tab.button('+ Add variable').click();
    await tab.field('Variable').last().pressSequentially('DEBUG');
    await tab.field('Value of DEBUG').fill('on');
    await expect.poll(() => yaml.inputValue()).toMatch(/name: DEBUG\n +value: ["']on["']/);

    const text = await yaml.inputValue();
    const broken = text.replace('image: app:1', 'image: "app:3');
    await yaml.fill(broken);
    await web.patch({ spec: { replicas: 4 } });
    await expect.poll(() => tab.field('Replicas').inputValue()).toBe('4');
    expect([await yaml.inputValue(), await tab.button('Save').isDisabled()]).toEqual([broken, true]);
    const asked = tab.page.waitForEvent('dialog').then((dialog) => dialog.dismiss());
    await Promise.all([asked, tab.follow('Pods')]);

    await yaml.fill(text.replace('image: app:1', 'image: "app:3"'));
    await expect.poll(() => yaml.inputValue()).toContain('replicas: 4');
    expect(await tab.image('app').inputValue()).toBe('app:3');
    await tab.save();
    expect(containersOf(await web.stored())).toMatchObject([
      { image: 'app:3', env: [{}, { name: 'DEBUG', value: 'on' }] },
    ]);
  });

  it('keeps the draft of a deleted object in view', async () => {
    const web = await givenDeployment();
    const tab = await open(web.url);
    await tab.image('app').fill('app:2');
    await web.kubectl('delete', 'deployment', 'web');
    await tab.page.getByText('This object was deleted').waitFor();
    expect([await tab.image('app').inputValue(), await tab.button('Save').isDisabled()]).toEqual([
      'app:2',
      true,
    ]);
  });
});

it('saves a ConfigMap by itself, also when the page is left at once', async () => {
  const web = await given('/api/v1', 'configmaps', { data: { colour: 'blue', size: 'small' } });
  const tab = await open(web.url);
  await tab.field('colour').fill('<b>red</b>');
  await tab.changes.getByText('Saved.').waitFor();
  await tab.field('size').fill('large');
  await tab.follow('Pods');
  await expect.poll(async () => (await web.stored()).data).toEqual({ colour: '<b>red</b>', size: 'large' });
});

it('adds to a Secret through the gateway, and never receives its values', async () => {
  const web = await given('/api/v1', 'secrets', { stringData: { password: 'correct horse' } });
  const tab = await open(new URL('/pods', web.url).href);
  const received: string[] = [];
  const devTools = await tab.page.context().newCDPSession(tab.page);
  await devTools.send('Network.enable');
  const note = (base64 = '') => void received.push(Buffer.from(base64, 'base64').toString());
  devTools.on('Network.dataReceived', ({ data }) => note(data));
  devTools.on('Network.requestWillBeSent', ({ requestId }) => {
    // A request that has already ended cannot be streamed, and the streams are what carry objects.
    devTools.send('Network.streamResourceContent', { requestId }).then(
      ({ bufferedData }) => note(bufferedData),
      () => undefined,
    );
  });
  await tab.page.goto(web.url);
  await tab.page.getByPlaceholder('Withheld, revision 1').waitFor();
  await web.patch({ stringData: { password: 'battery staple' } });
  await tab.page.getByPlaceholder('Withheld, revision 2').waitFor();

  const values = tab.page.getByRole('group', { name: 'Values' });
  await values.getByLabel('New key').fill('token');
  await values.getByLabel('New value').fill('abc');
  await values.getByRole('button', { name: 'Add' }).click();
  await tab.save();
  expect((await web.stored()).data).toEqual({ password: btoa('battery staple'), token: btoa('abc') });
  await expect.poll(() => received.join('')).toContain('/data/token');
  expect(received.join('')).not.toMatch(
    new RegExp([btoa('correct horse'), btoa('battery staple')].join('|')),
  );
});
