import { expect } from 'vitest';
import { type ContractTest, GROUP, METADATA, METADATA_LIST, names, refusal, versionOf } from './client.js';

export function lists(it: ContractTest) {
  it('sorts by name, and leaves kind and apiVersion out of built-in items', async ({
    api: { configMaps },
  }) => {
    for (const name of ['b', 'a', 'a-b']) await configMaps.create(name);
    const list = await configMaps.list();
    expect(names(list)).toEqual(['a', 'a-b', 'b']);
    expect(list.body).toMatchObject({ kind: 'ConfigMapList', apiVersion: 'v1' });
    expect(Object.keys(list.body.metadata)).toEqual(['resourceVersion']);
    expect(Object.keys(list.body.items[0]).sort()).toEqual(['data', 'metadata']);
  });

  it('gives custom items their kind, and ends with an empty token', async ({ api: { widgets } }) => {
    const widget = await widgets.create('a');
    expect((await widgets.list()).body).toMatchObject({
      kind: 'WidgetList',
      metadata: { continue: '' },
      items: [widget],
    });
  });

  it('is empty for a namespace that does not exist', async ({ api }) => {
    expect(await api.send('GET', '/api/v1/namespaces/nowhere/configmaps')).toMatchObject({
      status: 200,
      body: { items: [] },
    });
  });

  it('pages through one snapshot', async ({ api: { configMaps } }) => {
    for (const name of ['a', 'b', 'c', 'e', 'f']) await configMaps.create(name);
    const first = await configMaps.list('limit=2');
    expect(first.body.metadata.remainingItemCount).toBe(3);
    await configMaps.create('d');
    await configMaps.delete('e');
    await configMaps.patch('c', { data: { colour: 'blue' } });
    const after = ({ body }) =>
      configMaps.list(`limit=2&continue=${encodeURIComponent(body.metadata.continue)}`);
    const second = await after(first);
    const third = await after(second);
    expect([first, second, third].map(names)).toEqual([['a', 'b'], ['c', 'e'], ['f']]);
    expect(second.body.items[0].data).toEqual({ colour: 'red' });
    expect(third.body.metadata).toEqual({ resourceVersion: versionOf(first.body) });
  });

  it('gives no remaining count with a selector', async ({ api: { configMaps } }) => {
    for (const name of ['a', 'b']) await configMaps.create(name);
    const { metadata } = (await configMaps.list('limit=1&labelSelector=!x')).body;
    expect(Object.keys(metadata).sort()).toEqual(['continue', 'resourceVersion']);
  });

  it('ignores the limit at version 0', async ({ api: { configMaps } }) => {
    for (const name of ['a', 'b']) await configMaps.create(name);
    const listed = async () => names(await configMaps.list('limit=1&resourceVersion=0'));
    await expect.poll(listed, { timeout: 60_000 }).toEqual(['a', 'b']);
  });

  it('lists at an exact version, or at one that is not older', async ({ api: { configMaps } }) => {
    const at = `resourceVersion=${versionOf(await configMaps.create('a'))}`;
    const later = `resourceVersion=${versionOf(await configMaps.create('b'))}`;
    expect(names(await configMaps.list(`${at}&resourceVersionMatch=Exact`))).toEqual(['a']);
    expect(names(await configMaps.list(`${later}&resourceVersionMatch=NotOlderThan`))).toEqual(['a', 'b']);
  });

  it('refuses a version from the future with a 504', async ({ api: { configMaps } }) => {
    expect(
      await configMaps.list('limit=1&resourceVersion=99999999&resourceVersionMatch=NotOlderThan'),
    ).toMatchObject(
      refusal(504, 'Timeout', { details: { causes: [{ reason: 'ResourceVersionTooLarge' }] } }),
    );
  });

  it('refuses bad paging', async ({ api: { configMaps } }) => {
    for (const name of ['a', 'b']) await configMaps.create(name);
    const token = encodeURIComponent((await configMaps.list('limit=1')).body.metadata.continue);
    for (const query of ['continue=nonsense', `continue=${token}&resourceVersion=1`, 'limit=many']) {
      expect(await configMaps.list(query), query).toMatchObject(refusal(400, 'BadRequest'));
    }
    expect(await configMaps.list('resourceVersionMatch=NotOlderThan')).toMatchObject(refusal(422, 'Invalid'));
  });

  it('gives metadata alone when asked, and null for no items', async ({ api: { configMaps } }) => {
    const partial = { kind: 'PartialObjectMetadata', apiVersion: 'meta.k8s.io/v1' };
    const list = async () => (await configMaps.list('', { accept: METADATA_LIST })).body;
    expect(await list()).toMatchObject({ ...partial, kind: 'PartialObjectMetadataList', items: null });
    const { metadata } = await configMaps.create('a');
    expect((await list()).items).toEqual([{ ...partial, metadata }]);
    expect((await configMaps.get('a', { accept: METADATA })).body).toEqual({ ...partial, metadata });
  });

  it('takes the first form it knows, and refuses a form that does not fit', async ({
    api: { configMaps },
  }) => {
    await configMaps.create('a');
    expect((await configMaps.list('', { accept: 'text/csv, application/json' })).body.kind).toBe(
      'ConfigMapList',
    );
    expect(await configMaps.list('', { accept: METADATA })).toMatchObject(refusal(406, 'NotAcceptable'));
    expect(await configMaps.get('a', { accept: METADATA_LIST })).toMatchObject(refusal(406, 'NotAcceptable'));
  });

  it('answers 404 with a Status in a built-in group, and with text in a custom one', async ({ api }) => {
    expect(await api.send('GET', '/api/v1/gadgets')).toMatchObject(refusal(404, 'NotFound'));
    expect(await api.send('GET', `/apis/${GROUP}/v1/gadgets`)).toMatchObject({
      status: 404,
      body: '404 page not found\n',
    });
    const details = { name: 'a', group: 'apps', kind: 'deployments' };
    expect(await api.deployments.get('a')).toMatchObject(
      refusal(404, 'NotFound', { message: 'deployments.apps "a" not found', details }),
    );
  });
}
