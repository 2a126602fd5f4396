import { expect } from 'vitest';
import { type ContractTest, refusal, versionOf } from './client.js';

const blue = { data: { colour: 'blue' } };
const OTHER_UID = '11111111-1111-4111-8111-111111111111';

export function preconditions(it: ContractTest) {
  it('refuses a stale version, even for a no-op, an invalid patch or a dry run', async ({
    api: { configMaps },
  }) => {
    const { uid, resourceVersion } = (await configMaps.create('a')).metadata;
    const metadata = { uid, resourceVersion };
    expect((await configMaps.patch('a', { metadata, ...blue })).status).toBe(200);
    const message =
      'Operation cannot be fulfilled on configmaps "a": the object has been modified; please apply your changes to the latest version and try again';
    for (const [target, data] of [
      ['a', { size: '1' }],
      ['a', blue.data],
      ['a', { 'a b': '' }],
      ['a?dryRun=All', {}],
    ]) {
      const { body } = await configMaps.patch(target, { metadata, data });
      const details = { name: 'a', kind: 'configmaps' };
      expect(body).toEqual(refusal(409, 'Conflict', { metadata: {}, message, details }).body);
    }
  });

  it('tells a replaced object by 409 with a version, and by 422 with the UID alone', async ({ api }) => {
    for (const objects of [api.configMaps, api.deployments, api.widgets]) {
      const { uid, resourceVersion } = (await objects.create('a')).metadata;
      await objects.delete('a');
      expect(await objects.patch('a', { metadata: { uid } })).toMatchObject(refusal(404, 'NotFound'));
      await objects.create('a');
      expect((await objects.patch('a', { metadata: { uid, resourceVersion } })).status).toBe(409);
      const answer = await objects.patch('a', { metadata: { uid } });
      expect(answer).toMatchObject({ ...refusal(422, 'Invalid'), fields: ['metadata.uid'] });
      expect(answer.body.details.causes[0].message).toBe(`Invalid value: "${uid}": field is immutable`);
    }
  });

  it('checks the UID on the status of a built-in, but not of a custom resource', async ({ api }) => {
    const patch = { metadata: { uid: OTHER_UID }, status: { replicas: 1 } };
    await api.deployments.create('a');
    await api.widgets.create('a');
    expect((await api.deployments.patch('a/status', patch)).status).toBe(422);
    expect((await api.widgets.patch('a/status', patch)).status).toBe(200);
  });

  it('takes an empty version as no precondition on a built-in, and refuses it on a custom resource', async ({
    api,
  }) => {
    await api.configMaps.create('a');
    await api.widgets.create('a');
    for (const resourceVersion of ['', null, '0', '00']) {
      expect((await api.configMaps.patch('a', { metadata: { resourceVersion } })).status).toBe(200);
      expect(await api.widgets.patch('a', { metadata: { resourceVersion } })).toMatchObject({
        status: 422,
        fields: ['metadata.resourceVersion'],
      });
    }
    for (const uid of ['', null])
      expect((await api.widgets.patch('a', { metadata: { uid } })).status).toBe(200);
    expect((await api.configMaps.patch('a', { metadata: { resourceVersion: 'abc' } })).status).toBe(500);
    expect((await api.configMaps.patch('a', { metadata: { resourceVersion: 0 } })).status).toBe(422);
  });

  it('ignores a miscased precondition, with a warning', async ({ api: { configMaps } }) => {
    await configMaps.create('a');
    expect(await configMaps.patch('a', { metadata: { resourceversion: '1' }, ...blue })).toMatchObject({
      status: 200,
      warning: '299 - "unknown field \\"metadata.resourceversion\\""',
    });
  });

  it('holds a PUT to its version and UID', async ({ api: { configMaps } }) => {
    const a = await configMaps.create('a');
    const { body } = await configMaps.put('a', { ...a, data: { size: '1' } });
    expect(body.data).toEqual({ size: '1' });
    expect((await configMaps.put('a', a)).status).toBe(409);
    expect((await configMaps.put('a', { metadata: { name: 'a', uid: OTHER_UID } })).status).toBe(409);
    expect((await configMaps.put('b', configMaps.manifest('b'))).status).toBe(404);
  });
}

export function mergePatches(it: ContractTest) {
  it('merges maps, removes by null and keeps an empty string', async ({ api: { configMaps } }) => {
    await configMaps.create('a', { data: { a: '1', b: '2' } });
    const { body } = await configMaps.patch('a', '{"data":{"a":null,"c":"","__proto__":"p","d":"x\\r\\n"}}');
    expect(Object.entries(body.data).sort()).toEqual([
      ['__proto__', 'p'],
      ['b', '2'],
      ['c', ''],
      ['d', 'x\r\n'],
    ]);
    expect((await configMaps.get('a')).body).toEqual(body);
  });

  it('keeps the version for a no-op, and for fields that only the server sets', async ({
    api: { configMaps },
  }) => {
    const a = await configMaps.create('a');
    const metadata = { labels: {}, creationTimestamp: '2001-01-01T00:00:00Z', generation: 7 };
    expect((await configMaps.patch('a?fieldManager=other', { metadata, data: a.data })).body).toEqual(a);
  });

  it('drops an emptied map of a built-in, and keeps those of a custom resource', async ({ api }) => {
    await api.configMaps.create('a', { metadata: { labels: { app: 'web' } } });
    const { body } = await api.configMaps.patch('a', {
      metadata: { labels: { app: null } },
      data: { colour: null },
    });
    expect([body.data, body.metadata.labels]).toEqual([undefined, undefined]);
    await api.widgets.create('a');
    const spec = { map: {}, list: [], mixed: [null, { x: null, y: 1 }] };
    expect((await api.widgets.patch('a', { spec })).body.spec).toEqual({
      ...spec,
      size: 1,
      mixed: [null, { y: 1 }],
    });
  });

  it('writes status only through its subresource', async ({ api: { widgets, relics, configMaps } }) => {
    const widget = await widgets.create('a', { status: { ready: true } });
    expect(widget.status).toBeUndefined();
    expect(await widgets.patch('a', { status: { ready: true } })).toMatchObject({
      body: widget,
      warning: null,
    });
    const { body } = await widgets.patch('a/status', {
      metadata: { labels: { a: 'b' } },
      spec: { size: 2 },
      status: { ready: true },
    });
    expect([body.metadata.labels, body.spec, body.status]).toEqual([undefined, { size: 1 }, { ready: true }]);
    await relics.create('a');
    expect((await relics.patch('a', { status: { ready: true } })).body).toMatchObject({
      metadata: { generation: 2 },
      status: { ready: true },
    });
    await configMaps.create('a');
    expect((await configMaps.patch('a/status', {})).status).toBe(404);
  });

  it('counts generations by spec, and for a Deployment by annotations too', async ({ api }) => {
    const generations = async (objects) => {
      const seen = [(await objects.create('a')).metadata.generation];
      for (const [target, patch] of [
        ['a', { spec: { replicas: 2 } }],
        ['a', { metadata: { labels: { a: 'b' } } }],
        ['a/status', { status: { replicas: 2 } }],
        ['a', { metadata: { annotations: { a: 'b' } } }],
      ]) {
        seen.push((await objects.patch(target, patch)).body.metadata.generation);
      }
      return seen;
    };
    expect(await generations(api.widgets)).toEqual([1, 2, 2, 2, 2]);
    expect(await generations(api.deployments)).toEqual([1, 2, 2, 2, 3]);
    expect((await api.configMaps.create('a')).metadata.generation).toBeUndefined();
  });

  it('moves stringData into data', async ({ api: { secrets } }) => {
    expect(await secrets.create('a', { stringData: { a: 'é' } })).toMatchObject({
      type: 'Opaque',
      data: { a: 'w6k=' },
    });
    const { body } = await secrets.patch('a', { data: { b: 'eA==' }, stringData: { a: null, b: 'y' } });
    expect([body.data, body.stringData]).toEqual([{ a: 'w6k=', b: 'eQ==' }, undefined]);
    expect(versionOf((await secrets.patch('a', { stringData: { b: 'y' } })).body)).toBe(versionOf(body));
  });

  it('names the field that fails validation', async ({ api: { configMaps, secrets } }) => {
    await configMaps.create('a');
    await configMaps.create('fixed', { immutable: true });
    await secrets.create('a');
    for (const [objects, name, patch, field] of [
      [configMaps, 'a', { data: { 'a.b c': '' } }, 'data[a.b c]'],
      [configMaps, 'a', { data: { a: 1 } }, 'patch'],
      [configMaps, 'a', { data: { a: 'x'.repeat(2 ** 20) } }, '[]'],
      [configMaps, 'a', { metadata: { labels: { a: 'b c' } } }, 'metadata.labels'],
      [configMaps, 'a', { metadata: { annotations: { 'a b': '' } } }, 'metadata.annotations'],
      [configMaps, 'a', { metadata: { annotations: { a: 'x'.repeat(2 ** 18) } } }, 'metadata.annotations'],
      [
        configMaps,
        'a',
        { metadata: { deletionTimestamp: '2001-01-01T00:00:00Z' } },
        'metadata.deletionTimestamp',
      ],
      [configMaps, 'fixed', blue, 'data'],
      [secrets, 'a', { data: { a: 'not base64' } }, 'patch'],
      [secrets, 'a', { type: 'other' }, 'type'],
    ] as const) {
      const { status, fields } = await objects.patch(name, patch);
      expect.soft({ status, fields }).toEqual({ status: 422, fields: [field] });
    }
    expect((await configMaps.patch('fixed', { metadata: { labels: { a: 'b' } } })).status).toBe(200);
  });
}

export function patchOptions(it: ContractTest) {
  it('answers a dry run with the result, and stores nothing', async ({ api: { configMaps } }) => {
    const a = await configMaps.create('a');
    const { body } = await configMaps.patch('a?dryRun=All', blue);
    expect([body.data, versionOf(body)]).toEqual([blue.data, versionOf(a)]);
    expect((await configMaps.get('a')).body).toEqual(a);
  });

  it('refuses bad options', async ({ api: { configMaps } }) => {
    await configMaps.create('a');
    for (const query of [
      'dryRun',
      'dryRun=true',
      'force=false',
      'fieldValidation=no',
      `fieldManager=${'m'.repeat(129)}`,
    ]) {
      expect(await configMaps.patch(`a?${query}`, blue), query).toMatchObject({
        ...refusal(422, 'Invalid', { details: { kind: 'PatchOptions' } }),
        fields: [query.split('=')[0]],
      });
    }
  });

  it('records who manages a field', async ({ api: { configMaps } }) => {
    await configMaps.post(
      configMaps.manifest('a', { data: { colour: 'red', size: '1' } }),
      'fieldManager=first',
    );
    await configMaps.patch('a?fieldManager=ui', blue);
    const { body } = await configMaps.patch(
      'a',
      { data: { shape: 'round' } },
      { 'user-agent': 'Mozilla/5.0' },
    );
    const owned = body.metadata.managedFields.map(({ manager, operation, fieldsV1 }) => [
      `${manager} ${operation}`,
      Object.keys(fieldsV1['f:data']).filter((key) => key !== '.'),
    ]);
    expect(Object.fromEntries(owned)).toEqual({
      'first Update': ['f:size'],
      'ui Update': ['f:colour'],
      'Mozilla Update': ['f:shape'],
    });
    expect(
      (await configMaps.patch('a', { metadata: { managedFields: [{}] } })).body.metadata.managedFields,
    ).toBeUndefined();
  });

  it('prunes an unknown field with a warning, silently, or not at all', async ({ api: { configMaps } }) => {
    const a = await configMaps.create('a');
    const warning = '299 - "unknown field \\"spec\\""';
    expect(await configMaps.patch('a', { spec: 1 })).toMatchObject({ body: a, warning });
    expect(await configMaps.patch('a?fieldValidation=Ignore', { spec: 1 })).toMatchObject({
      body: a,
      warning: null,
    });
    const strict = await configMaps.patch('a?fieldValidation=Strict', { spec: 1 });
    expect(strict).toMatchObject({ status: 422, fields: ['patch'] });
    // The message quotes the whole object, which is why a client must not show it.
    expect(strict.body.message).toMatch(/red.*strict decoding error: unknown field "spec"$/);
  });

  it("validates the fields of a new object too, and of any object's metadata", async ({ api }) => {
    for (const objects of [api.configMaps, api.widgets]) {
      const misspelt = (name) => objects.manifest(name, { metadata: { lables: { app: 'web' } } });
      expect(await objects.post(misspelt('a'), 'fieldValidation=Strict')).toMatchObject(
        refusal(400, 'BadRequest', {
          message: expect.stringMatching(/strict decoding error: unknown field "metadata.lables"$/),
        }),
      );
      const warned = await objects.post(misspelt('a'), 'fieldValidation=Warn');
      expect(warned).toMatchObject({ status: 201, warning: '299 - "unknown field \\"metadata.lables\\""' });
      expect(warned.body.metadata).not.toHaveProperty('lables');
      const ignored = await objects.post(misspelt('b'), 'fieldValidation=Ignore');
      expect(ignored).toMatchObject({ status: 201, warning: null });
      const strict = await objects.patch('a?fieldValidation=Strict', misspelt('a'));
      expect(strict).toMatchObject({ status: 422, fields: ['patch'] });
    }
  });

  it('refuses a body that it cannot use', async ({ api: { configMaps } }) => {
    await configMaps.create('a');
    const as = (type) => configMaps.patch('a', blue, { 'content-type': type });
    expect((await as('application/merge-patch+json; charset=utf-8')).status).toBe(200);
    expect(await as('application/json')).toMatchObject(refusal(415, 'UnsupportedMediaType'));
    expect(await configMaps.patch('a', '{')).toMatchObject(refusal(400, 'BadRequest'));
    expect(await configMaps.patch('a', { metadata: { name: 'b' } })).toMatchObject(
      refusal(400, 'BadRequest'),
    );
    expect(await configMaps.patch('a', { data: { a: 'x'.repeat(3 * 2 ** 20) } })).toMatchObject(
      refusal(413, 'RequestEntityTooLarge'),
    );
  });
}
