import { expect } from 'vitest';
import type { ContractTest } from './client.js';

export function subresources(it: ContractTest) {
  it('shows a Scale, without a count of 0', async ({ api: { deployments } }) => {
    const { uid, resourceVersion } = (await deployments.create('web')).metadata;
    expect((await deployments.get('web/scale')).body).toMatchObject({
      kind: 'Scale',
      apiVersion: 'autoscaling/v1',
      metadata: { name: 'web', uid, resourceVersion },
      spec: { replicas: 1 },
      status: { replicas: 0 },
    });
    const { body } = await deployments.patch('web/scale', { spec: { replicas: 0 } });
    expect(body.spec).toEqual({});
    expect((await deployments.get('web')).body).toMatchObject({
      metadata: { generation: 2, resourceVersion: body.metadata.resourceVersion },
      spec: { replicas: 0 },
    });
  });

  it('holds a write of a Scale to its preconditions', async ({ api: { deployments } }) => {
    const { resourceVersion } = (await deployments.create('web')).metadata;
    const from = (value) => [
      { op: 'test', path: '/spec/replicas', value },
      { op: 'add', path: '/spec/replicas', value: 2 },
    ];
    expect(await deployments.jsonPatch('web/scale', from(3))).toMatchObject({ status: 422, fields: [] });
    expect((await deployments.jsonPatch('web/scale', from(1))).status).toBe(200);
    for (const metadata of [{ resourceVersion }, { uid: 'another' }]) {
      expect((await deployments.patch('web/scale', { metadata, spec: { replicas: 5 } })).status).toBe(409);
    }
    const negative = await deployments.patch('web/scale', { spec: { replicas: -1 } });
    expect(negative).toMatchObject({ status: 422, fields: ['spec.replicas'] });
    expect((await deployments.get('web')).body.spec.replicas).toBe(2);
  });

  it('names the object in a 404 only when it is the object that is missing', async ({ api }) => {
    await api.configMaps.create('plain');
    expect((await api.configMaps.get('plain/scale')).body).toMatchObject({ code: 404 });
    expect((await api.configMaps.get('plain/scale')).body.details.name).toBeUndefined();
    for (const answer of [await api.deployments.get('absent/scale'), await api.pods.get('absent/log')]) {
      expect(answer.body).toMatchObject({ code: 404, details: { name: 'absent' } });
    }
  });

  it("needs the name of one of a Pod's containers for a log", async ({ api: { pods } }) => {
    await pods.create('two', { spec: { containers: ['a', 'b'].map((name) => ({ name, image: 'web:1' })) } });
    for (const query of ['', '?container=c']) expect((await pods.get(`two/log${query}`)).status).toBe(400);
  });
}
