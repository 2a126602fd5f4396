import { expect } from 'vitest';
import { resourceTypes } from '../../src/testing/resource-types.js';
import { CUSTOM, type ContractTest, refusal, versionOf } from './client.js';

const asBob = { 'impersonate-user': 'bob' };

export function admission(it: ContractTest) {
  it('stores what the hook leaves, and passes on its warnings', async ({ api: { configMaps, admit } }) => {
    await admit(({ operation, object, oldObject, dryRun, warn }: any) => {
      object.data.colour = object.data.colour.toUpperCase();
      warn(`${operation} of "${oldObject?.data.colour ?? 'nothing'}"`);
      if (dryRun) warn('only a trial, café');
    });
    expect(await configMaps.post(configMaps.manifest('a'))).toMatchObject({
      body: { data: { colour: 'RED' } },
      warning: '299 - "create of \\"nothing\\""',
    });
    expect(await configMaps.patch('a?dryRun=All', { data: { colour: 'blue' } })).toMatchObject({
      body: { data: { colour: 'BLUE' } },
      warning: '299 - "update of \\"RED\\"", 299 - "only a trial, caf\u00c3\u00a9"',
    });
    expect((await configMaps.delete('a')).warning).toBe('299 - "delete of \\"RED\\""');
  });

  it('keeps the version when the hook undoes the whole write', async ({ api: { configMaps, admit } }) => {
    const a = await configMaps.create('a');
    await admit(({ object, oldObject }) => void Object.assign(object, oldObject));
    expect(versionOf((await configMaps.patch('a', { data: { colour: 'blue' } })).body)).toBe(versionOf(a));
  });

  it('refuses what the hook denies', async ({ api: { configMaps, admit } }) => {
    const a = await configMaps.create('a');
    await admit(({ deny }) => deny('frozen until Monday'));
    const message = expect.stringMatching(/^admission webhook ".+" denied the request: frozen until Monday$/);
    expect(await configMaps.patch('a', { data: null })).toMatchObject(refusal(403, undefined, { message }));
    expect(await configMaps.delete('a')).toMatchObject(refusal(403, undefined, { message }));
    expect((await configMaps.get('a')).body).toEqual(a);
  });
}

export function access(it: ContractTest) {
  it('says who may not do what', async ({ api: { configMaps, secrets, namespace, letBob } }) => {
    await configMaps.create('a');
    await letBob(['get', 'list', 'watch']);
    expect((await configMaps.get('a', asBob)).status).toBe(200);
    const where = `in API group "" in the namespace "${namespace}"`;
    expect(await configMaps.patch('a', {}, asBob)).toMatchObject(
      refusal(403, 'Forbidden', {
        message: `configmaps "a" is forbidden: User "bob" cannot patch resource "configmaps" ${where}`,
        details: { name: 'a', kind: 'configmaps' },
      }),
    );
    expect((await secrets.list('fieldSelector=metadata.name=b', asBob)).body.message).toBe(
      `secrets "b" is forbidden: User "bob" cannot list resource "secrets" ${where}`,
    );
  });

  it('answers reviews', async ({ api: { send, namespace, letBob } }) => {
    await letBob(['get', 'list', 'watch']);
    const reviews = '/apis/authorization.k8s.io/v1';
    for (const [verb, allowed] of [
      ['watch', true],
      ['patch', false],
    ]) {
      const resourceAttributes = { verb, namespace, resource: 'configmaps' };
      const answer = { status: 201, body: { status: { allowed } } };
      expect(
        await send('POST', `${reviews}/subjectaccessreviews`, { spec: { user: 'bob', resourceAttributes } }),
      ).toMatchObject(answer);
      expect(
        await send('POST', `${reviews}/selfsubjectaccessreviews`, { spec: { resourceAttributes } }, asBob),
      ).toMatchObject(answer);
    }
    expect((await send('POST', `${reviews}/selfsubjectaccessreviews`, { spec: {} })).status).toBe(422);
    const { body } = await send('POST', '/apis/authentication.k8s.io/v1/selfsubjectreviews', {}, asBob);
    expect(body.status.userInfo).toEqual({ username: 'bob', groups: ['system:authenticated'] });
  });
}

export function discovery(it: ContractTest) {
  it('names its version and groups', async ({ api: { send } }) => {
    expect((await send('GET', '/version')).body).toMatchObject({
      major: '1',
      gitVersion: expect.stringMatching(/^v1\./),
    });
    expect(await send('GET', '/readyz')).toMatchObject({ status: 200, body: 'ok' });
    expect((await send('GET', '/api')).body).toMatchObject({ kind: 'APIVersions', versions: ['v1'] });
    const v1 = { groupVersion: 'apps/v1', version: 'v1' };
    const apps = { name: 'apps', versions: [v1], preferredVersion: v1 };
    expect((await send('GET', '/apis')).body.groups).toContainEqual(apps);
    expect((await send('GET', '/apis/apps')).body).toEqual({ kind: 'APIGroup', apiVersion: 'v1', ...apps });
  });

  it('describes every resource that the fake knows', async ({ api: { send } }) => {
    for (const type of resourceTypes(CUSTOM)) {
      const { group, apiVersion, resource, kind, namespaced, statusSubresource, selectableFields } = type;
      const path = `/${group ? 'apis' : 'api'}/${apiVersion}`;
      const { resources } = (await send('GET', path)).body;
      const named = (wanted) => resources.find(({ name }) => name === wanted);
      expect(named(resource)).toMatchObject({ kind, namespaced });
      expect(!!named(`${resource}/status`), resource).toBe(statusSubresource);
      expect(!!named(`${resource}/scale`), resource).toBe(type.scaleSubresource);
      expect(!!named(`${resource}/log`), resource).toBe(resource === 'pods');
      const fieldSelector = selectableFields.map((field) => `${field}=none`).join();
      expect(
        (await send('GET', `${path}/${resource}?limit=1&fieldSelector=${fieldSelector}`)).status,
        resource,
      ).toBe(200);
    }
  });
}
