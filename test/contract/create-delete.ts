import { expect } from 'vitest';
import { type ContractTest, names, refusal } from './client.js';

const held = { metadata: { finalizers: ['example.com/hold'] } };
const TIMESTAMP = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);

export function creating(it: ContractTest) {
  it('fills in identity, and gives its own UID', async ({ api: { configMaps, namespace } }) => {
    const uid = expect.stringMatching(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
    expect(await configMaps.create('a', { metadata: { uid: 'mine' } })).toEqual({
      kind: 'ConfigMap',
      apiVersion: 'v1',
      metadata: {
        name: 'a',
        namespace,
        uid,
        resourceVersion: expect.stringMatching(/^[1-9]\d*$/),
        creationTimestamp: TIMESTAMP,
        managedFields: [expect.objectContaining({ operation: 'Update', time: TIMESTAMP })],
      },
      data: { colour: 'red' },
    });
  });

  it('generates names', async ({ api: { configMaps } }) => {
    for (let count = 0; count < 2; count++) await configMaps.post({ metadata: { generateName: 'run-' } });
    expect(names(await configMaps.list())).toEqual(Array(2).fill(expect.stringMatching(/^run-[a-z\d]{5}$/)));
  });

  it('answers a dry run without a version, and stores nothing', async ({ api: { configMaps } }) => {
    const { status, body } = await configMaps.post(configMaps.manifest('a'), 'dryRun=All');
    expect([status, typeof body.metadata.uid, body.metadata.resourceVersion]).toEqual([
      201,
      'string',
      undefined,
    ]);
    expect(names(await configMaps.list())).toEqual([]);
  });

  it('refuses a name that is taken, also in a dry run or by a terminating object', async ({
    api: { configMaps },
  }) => {
    await configMaps.create('a', held);
    const taken = (message) =>
      refusal(409, 'AlreadyExists', { message, details: { name: 'a', kind: 'configmaps' } });
    for (const query of ['', 'dryRun=All']) {
      expect(await configMaps.post(configMaps.manifest('a'), query)).toMatchObject(
        taken('configmaps "a" already exists'),
      );
    }
    await configMaps.delete('a');
    expect(await configMaps.post(configMaps.manifest('a'))).toMatchObject(
      taken('object is being deleted: configmaps "a" already exists'),
    );
  });

  it('refuses what cannot be created', async ({ api: { configMaps, widgets, send } }) => {
    for (const metadata of [{}, { name: 'Not a name' }]) {
      expect(await configMaps.post({ metadata })).toMatchObject({ status: 422, fields: ['metadata.name'] });
    }
    expect((await configMaps.post({ metadata: { name: 'a', resourceVersion: '5' } })).status).toBe(500);
    expect((await configMaps.post({ metadata: { name: 'a', namespace: 'default' } })).status).toBe(400);
    expect((await configMaps.post({ metadata: { name: 'a' }, data: { a: 1 } })).status).toBe(400);
    expect((await widgets.post({ metadata: { name: 'a' } })).status).toBe(400);
    expect((await send('POST', '/api/v1/configmaps', { metadata: { name: 'a' } })).status).toBe(405);
    expect(
      await send('POST', '/api/v1/namespaces/nowhere/configmaps', { metadata: { name: 'a' } }),
    ).toMatchObject(refusal(404, 'NotFound', { details: { name: 'nowhere', kind: 'namespaces' } }));
  });
}

export function deleting(it: ContractTest) {
  it('answers with a Status, or for a Pod with the object', async ({ api: { configMaps, pods } }) => {
    const { uid, resourceVersion } = (await configMaps.create('a')).metadata;
    expect((await configMaps.delete('a', { preconditions: { uid, resourceVersion } })).body).toEqual({
      ...{ kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Success' },
      details: { name: 'a', kind: 'configmaps', uid },
    });
    expect(await configMaps.delete('a')).toMatchObject(refusal(404, 'NotFound'));
    await pods.create('a');
    expect(await pods.delete('a')).toMatchObject({ status: 200, body: { kind: 'Pod' } });
    expect((await pods.get('a')).status).toBe(404);
  });

  it('keeps an object whose preconditions fail', async ({ api: { configMaps } }) => {
    const a = await configMaps.create('a');
    for (const preconditions of [{ uid: 'other' }, { resourceVersion: '1' }, { resourceVersion: '' }]) {
      const message = expect.stringContaining(preconditions.uid ? 'UID in' : 'ResourceVersion in');
      expect(await configMaps.delete('a', { preconditions })).toMatchObject(
        refusal(409, 'Conflict', { message }),
      );
    }
    expect((await configMaps.delete('a', {}, { 'content-type': 'text/plain' })).status).toBe(415);
    expect((await configMaps.get('a')).body).toEqual(a);
  });

  it('marks an object with finalizers, which can be edited but gains none', async ({ api: { widgets } }) => {
    await widgets.create('a', held);
    const { body } = await widgets.delete('a');
    expect(body.metadata).toMatchObject({
      deletionTimestamp: TIMESTAMP,
      deletionGracePeriodSeconds: 0,
      generation: 2,
    });
    expect((await widgets.delete('a')).body).toEqual(body);
    expect((await widgets.patch('a', { spec: { size: 2 } })).status).toBe(200);
    expect(await widgets.patch('a', { metadata: { finalizers: ['example.com/more'] } })).toMatchObject({
      status: 422,
      fields: ['metadata.finalizers'],
    });
    await widgets.patch('a', { metadata: { finalizers: [] } });
    expect((await widgets.get('a')).status).toBe(404);
  });

  it('takes a dry run from the body, or from the query only when there is no body', async ({
    api: { configMaps },
  }) => {
    const a = await configMaps.create('a');
    expect((await configMaps.delete('a?dryRun=All')).status).toBe(200);
    expect((await configMaps.delete('a', { dryRun: ['All'] })).status).toBe(200);
    expect((await configMaps.get('a')).body).toEqual(a);
    await configMaps.delete('a?dryRun=All', { preconditions: { uid: a.metadata.uid } });
    expect((await configMaps.get('a')).status).toBe(404);
  });
}
