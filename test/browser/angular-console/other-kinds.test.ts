import { join } from 'node:path';
import { expect, it } from 'vitest';
import { POD_STATES } from './pod-states.js';
import { useCluster } from './cluster.js';
import { folder, useConsole } from './support.js';

const open = useConsole();
const given = useCluster();

it('saves a ConfigMap by itself, also when the page is left at once', async () => {
  const web = await given('/api/v1', 'configmaps', { data: { colour: 'blue', size: 'small' } });
  const tab = await open(web.url);
  await tab.field('colour').fill('<b>red</b>');
  await tab.changes.getByText('Saved.').waitFor();
  await tab.field('size').fill('large');
  await tab.follow('Pods');
  await expect.poll(async () => (await web.stored()).data).toEqual({ colour: '<b>red</b>', size: 'large' });
});

it('keeps the line endings of a ConfigMap, and shows its binary data', async () => {
  const web = await given('/api/v1', 'configmaps', {
    data: { ini: 'a\r\nb\r\n' },
    binaryData: { logo: btoa('abcd') },
  });
  const tab = await open(web.url);
  await tab.page.getByText('Binary, 4 bytes').waitFor();
  await tab.field('ini').press('Control+End');
  await tab.page.keyboard.type('c\n');
  await expect.poll(async () => (await web.stored()).data).toEqual({ ini: 'a\r\nb\r\nc\r\n' });
});

it('rotates and adds to a Secret, and neither receives nor stores its values', async () => {
  const web = await given('/api/v1', 'secrets', { stringData: { password: 'correct horse' } });
  const tab = await open(`${web.origin}/pods`);
  const received: (string | Promise<string>)[] = [];
  tab.page.on('websocket', (socket) =>
    socket.on('framereceived', ({ payload }) => received.push(String(payload))),
  );
  tab.page.on(
    'response',
    (response) =>
      response.request().resourceType() === 'fetch' && received.push(response.text().catch(() => '')),
  );
  await tab.page.goto(web.url);
  await tab.page.getByPlaceholder('Withheld, revision 1').waitFor();
  await web.patch({ stringData: { password: 'battery staple' } });
  await tab.page.getByPlaceholder('Withheld, revision 2').waitFor();

  const pem = '-----BEGIN KEY-----\nabc\n-----END KEY-----\n';
  const values = tab.page.getByRole('group', { name: 'Values' });
  await tab.field('password').fill('taken back');
  await tab.field('password').fill('');
  await tab.changes.getByText('None.').waitFor();
  await tab.field('password').pressSequentially('rotated');
  await values.getByLabel('New key').fill('key');
  await values.getByLabel('New value').fill(pem);
  await values.getByRole('button', { name: 'Add' }).click();
  expect(await tab.page.evaluate(() => JSON.stringify(sessionStorage))).not.toMatch(/rotated|BEGIN/);
  await tab.save();
  expect((await web.stored()).data).toEqual({ password: btoa('rotated'), key: btoa(pem) });
  expect(await tab.field('password').inputValue()).toBe('');

  const all = (await Promise.all(received)).join('');
  expect(all).toContain('/data/key');
  for (const value of ['correct horse', 'battery staple', 'rotated']) expect(all).not.toContain(btoa(value));
});

it('keeps the line endings of a pasted Secret value, names CRLF, and converts it on request', async () => {
  const web = await given('/api/v1', 'secrets', { stringData: { kept: 'old', converted: 'old' } });
  const tab = await open(web.url);
  const values = tab.page.getByRole('group', { name: 'Values' });
  const notes = values.locator('app-line-endings-note:visible');
  const paste = async (box, text) => {
    await tab.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await box.press('Control+V');
  };
  await tab.page.context().grantPermissions(['clipboard-write']);
  await paste(tab.field('converted'), 'a\r\nb\r\n');
  await expect.poll(() => notes.allInnerTexts()).toEqual([expect.stringContaining('CRLF')]);
  await tab.button('Use LF').click();
  // These lines join others, and end as those do.
  await paste(tab.field('converted'), 'c\r\n');
  await paste(tab.field('kept'), 'a\r\nb\nc\r\n');
  await values.getByLabel('New key').fill('added');
  await paste(values.getByLabel('New value'), 'x\r\ny');
  await values.getByRole('button', { name: 'Add' }).click();
  await expect.poll(() => notes.count()).toBe(2);
  await tab.save();
  expect((await web.stored()).data).toEqual({
    converted: btoa('a\nb\nc\n'),
    kept: btoa('a\r\nb\nc\r\n'),
    added: btoa('x\r\ny'),
  });
});

it('saves beside seven unsaved Secrets, and empties the boxes for a new key in each', async () => {
  const web = await given('/api/v1', 'secrets', {});
  const names = [...'abcdefg'].map((letter) => `secret-${letter}`);
  for (const name of names) await web.cluster.post(web.collection, { metadata: { name } });
  const tab = await open(web.url);
  const labels = tab.page.getByRole('group', { name: 'Labels' });
  const [key, value] = [labels.getByLabel('New key'), labels.getByLabel('New value')];
  for (const name of [...names, 'web']) {
    await key.fill('left');
    await value.fill('behind');
    await tab.follow(new RegExp(`^${name} ?${web.namespace}`));
    await tab.page.getByRole('heading', { name: `/ ${name}` }).waitFor();
    await expect.poll(async () => [await key.inputValue(), await value.inputValue()]).toEqual(['', '']);
    await key.fill('team');
    await labels.getByRole('button', { name: 'Add' }).click();
  }
  // An entry that is typed into and cleared stays.
  await tab.field('team').fill('x');
  await tab.field('team').fill('');
  await tab.save();
  expect((await web.stored()).metadata.labels).toEqual({ team: '' });
  expect(await tab.page.getByRole('link', { name: 'unsaved' }).count()).toBe(7);
});

it('shows the status, readiness and restarts that kubectl does, and sorts them as numbers', async () => {
  const metadata = { labels: { held: 'yes' } };
  const web = await given('/api/v1', 'pods', {
    metadata,
    spec: { containers: [{ name: 'app', image: 'app' }] },
  });
  for (const [name, { spec, status }] of Object.entries(POD_STATES)) {
    await web.cluster.post(web.collection, { metadata: { name, ...metadata }, spec });
    await web.cluster.patch(`${web.collection}/${name}/status`, { status });
  }
  const printed = (await web.kubectl('get', 'pods', '--no-headers')).trim().split('\n');
  const expected = printed
    .map((line) => line.split(/ +/))
    .map(([name, ready, status, restarts]) => [name, status, ready, restarts]);
  expect(expected.map(([, status]) => status)).toEqual(
    expect.arrayContaining(['OOMKilled', 'Evicted', 'Init:CrashLoopBackOff']),
  );

  const { page, field, button } = await open(`${web.origin}/pods`);
  const rows = () =>
    page
      .getByRole('rowgroup')
      .getByRole('row')
      .evaluateAll((all) => all.map((row) => [0, 2, 3, 4].map((at) => row.children[at].textContent.trim())));
  await field('Filter').fill(web.namespace);
  await expect.poll(rows).toEqual(expected);
  await button('ready').click();
  await expect
    .poll(async () => (await rows()).slice(-2).map(([, , ready]) => ready))
    .toEqual(['2/2', '10/10']);
});

it("follows a Pod's log as text, across a restart", async () => {
  const web = await given('/api/v1', 'pods', { spec: { containers: [{ name: 'app', image: 'app' }] } });
  const pod = await web.stored();
  const tab = await open(`${web.origin}/pods`);
  await tab.field('Filter').fill(`${web.namespace} running`);
  await tab.page.getByText('1 found', { exact: true }).waitFor();
  await tab.page.getByRole('row', { name: web.namespace }).getByRole('link').click();
  const log = () => tab.page.getByRole('log').innerText();
  web.kubelet.log(pod).write('<b>first</b>\n');
  await expect.poll(log).toBe('<b>first</b>');
  await web.kubelet.restart(pod);
  web.kubelet.log(pod).write('second\n');
  await expect.poll(log).toBe('second');
});

it('creates, lists and edits a custom resource, with refusals and conflicts on their fields', async () => {
  const { cluster, origin, namespace } = await given('/api/v1', 'configmaps', {});
  await cluster.kubectl(['apply', '-f', join(folder, 'caches.crd.yaml')]);
  await cluster.kubectl(['wait', '--for=condition=Established', 'crd/caches.example.com']);
  const path = `/apis/example.com/v1/namespaces/${namespace}/caches/pages`;
  const tab = await open(`${origin}/caches`, false);
  const size = tab.field('Size in GiB');
  await tab.field('Name').fill('pages');
  for (const [typed, problem] of [
    ['', 'Required value'],
    ['nowhere', 'No such namespace'],
  ]) {
    await tab.field('Namespace').fill(typed);
    await tab.field('Namespace').press('Enter');
    await expect.poll(tab.problems).toEqual([problem]);
  }
  await tab.field('Namespace').fill(namespace);
  await size.fill('99');
  await tab.button('Create').click();
  await expect
    .poll(() => tab.page.locator('app-field', { has: size }).innerText())
    .toContain('less than or equal to 64');
  await size.fill('8');
  await tab.button('Create').click();
  await tab.page.getByRole('link', { name: new RegExp(`^pages ?${namespace}`) }).waitFor();
  await tab.page.getByText('Live', { exact: true }).waitFor();
  expect(await tab.field('Name').isDisabled()).toBe(true);

  await tab.field('Persistent').check();
  await size.fill('16');
  await cluster.patch(path, { spec: { size: 32 } });
  await expect.poll(tab.problems).toContain('Changed elsewhere');
  await tab.button('Keep mine').click();
  const dirty = () =>
    tab.page.locator('app-field.dirty').evaluateAll((all) => all.map((each) => each.textContent));
  await expect.poll(dirty).toEqual(['Size in GiB', 'Persistent']);
  await tab.save();
  await expect.poll(dirty).toEqual([]);
  expect((await cluster.get(path)).spec).toEqual({ size: 16, persistent: true });
});
