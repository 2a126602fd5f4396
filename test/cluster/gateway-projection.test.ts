import { randomUUID } from 'node:crypto';
import { firstValueFrom } from 'rxjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { conditionalEditors } from '../../src/index.js';
import { allBytes } from '../gateway/support/host.js';
import { eventually, sharedCluster } from './support/cluster.js';
import { gatewayOn, live, scopeFor } from './support/gateway.js';

const cluster = sharedCluster();
const base64 = (text) => Buffer.from(text).toString('base64');
const saveOf = ({ metadata: { uid, resourceVersion } }, patch) => ({ uid, resourceVersion, patch });

async function editorOn(gateway, scope, options = {}) {
  const store = await live(gateway.store(scope));
  return conditionalEditors<any>(store, options).open(store.snapshot.objects[0]);
}

describe('a Secret', () => {
  test.each([false, true])(
    'has no value in any byte that the gateway sends (shared: %s)',
    async (sharedWatches) => {
      const { scope, path } = await scopeFor(cluster, 'secrets');
      const values = [randomUUID(), randomUUID(), randomUUID()];
      const manifest = {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { name: 'db' },
        stringData: { password: values[0] },
      };
      await cluster.kubectl(['-n', scope.namespace, 'apply', '-f', '-'], JSON.stringify(manifest));
      const gateway = await gatewayOn(cluster, { sharedWatches });
      const stream = await (await gateway.stream(scope)).reaches('synced');
      const named = { ...scope, name: 'db' };

      const rotated = await cluster.patch(`${path}/db`, {
        stringData: { password: values[1], token: values[2] },
      });
      // Asked directly, the server quotes the whole Secret in this refusal.
      const wrongType = { immutable: 'yes' };
      await expect(cluster.patch(`${path}/db`, wrongType)).rejects.toThrow(base64(values[1]));
      const answers = [
        await gateway.read(named),
        await gateway.save(named, saveOf(rotated, wrongType)),
        await gateway.save(named, saveOf(rotated, { stringData: { password: 'x' } })),
        await gateway.save(named, saveOf(rotated, { unknown: 1, metadata: { labels: { a: 'b' } } })),
        await gateway.save(named, saveOf(rotated, { metadata: { labels: { a: 'c' } } })),
      ];
      await cluster.delete(`${path}/db`);
      await stream.reaches(`deleted ${rotated.metadata.uid}`);
      answers.push(await gateway.read(named));

      expect(answers.map(({ status }) => status)).toEqual([200, 422, 400, 204, 409, 404]);
      expect(stream.events().map(({ type }) => type)).toEqual([
        'reset',
        'added',
        'synced',
        'modified',
        'modified',
        'deleted',
      ]);
      const sent = [stream.text, ...(await Promise.all(answers.map(allBytes)))].join();
      for (const hidden of [...values, ...values.map(base64), 'managedFields', 'last-applied']) {
        expect(sent).not.toContain(hidden);
      }
    },
  );

  test('shows a rotation as a higher revision, and takes edits beside its withheld keys', async () => {
    const { scope, path } = await scopeFor(cluster, 'secrets');
    await cluster.post(path, { metadata: { name: 'db' }, stringData: { password: 'one', user: 'app' } });
    const editor = await editorOn(await gatewayOn(cluster, { sharedWatches: true }), scope);
    const revisions = () => editor.state.redacted.map(({ path, rev }) => `${path.join('.')} ${rev}`);
    expect([revisions(), editor.state.server.data]).toEqual([['data.password 1', 'data.user 1'], undefined]);
    expect(() => editor.set(['data', 'password'], 'eA==')).toThrow(/redacted/);
    expect(() => editor.set(['stringData', 'password'], 'x')).toThrow(/redacted/);

    editor.set(['metadata', 'labels', 'tier'], 'gold');
    editor.set(['stringData', 'token'], 'new');
    editor.set(['data', 'salt'], base64('salt'));
    await cluster.patch(`${path}/db`, { stringData: { password: 'two' } });
    await eventually(() => expect(revisions()).toEqual(['data.password 2', 'data.user 1']));

    expect(await firstValueFrom(editor.save())).toEqual({ type: 'saved', warnings: [] });
    await eventually(() =>
      expect(editor.state).toMatchObject({ phase: 'idle', changes: [], conflicts: [], notKept: [] }),
    );
    expect(revisions()).toEqual(['data.password 2', 'data.salt 1', 'data.token 1', 'data.user 1']);
    expect(await cluster.get(`${path}/db`)).toMatchObject({
      metadata: { labels: { tier: 'gold' } },
      data: { password: base64('two'), user: base64('app'), token: base64('new'), salt: base64('salt') },
    });
  });

  test("gives an editor the field at fault, and RBAC's refusal", async () => {
    const { scope, path, allow } = await scopeFor(cluster, 'secrets');
    const secret = await cluster.post(path, { metadata: { name: 'db' }, stringData: { password: 'one' } });
    const gateway = await gatewayOn(cluster);
    const editor = await editorOn(gateway, scope);
    editor.set(['data', 'no spaces'], 'eA==');
    expect(await firstValueFrom(editor.save())).toMatchObject({
      type: 'refused',
      error: { code: 'INVALID', causes: [{ path: ['data', 'no spaces'], message: 'Invalid value' }] },
    });

    await allow('bob');
    const response = await gateway.save({ ...scope, name: 'db' }, saveOf(secret, { data: { a: '' } }), {
      user: 'bob',
    });
    expect(await response.json()).toMatchObject({ code: 403, reason: 'Forbidden' });
  });

  test('outside the label selector can be neither read nor saved', async () => {
    const { scope, path } = await scopeFor(cluster, 'secrets');
    const secret = await cluster.post(path, { metadata: { name: 'db', labels: { team: 'a' } } });
    const gateway = await gatewayOn(cluster);
    const [mine, theirs] = ['team=a', 'team=b'].map((labelSelector) => ({
      ...scope,
      name: 'db',
      labelSelector,
    }));
    expect(await (await gateway.read(mine)).json()).toEqual(
      await (await gateway.read({ ...scope, name: 'db' })).json(),
    );
    const save = saveOf(secret, { data: { a: '' } });
    const answers = [
      await gateway.read(theirs),
      await gateway.save(theirs, save),
      await gateway.save(mine, save),
    ];
    expect(answers.map(({ status }) => status)).toEqual([404, 404, 204]);
  });

  test('that does not exist yet is an empty snapshot, and arrives by its name', async () => {
    const { scope, path } = await scopeFor(cluster, 'secrets');
    const stream = await (
      await (await gatewayOn(cluster)).stream({ ...scope, name: 'db' })
    ).reaches('synced');
    await cluster.post(path, { metadata: { name: 'other' } });
    const added = `added db@${(await cluster.post(path, { metadata: { name: 'db' } })).metadata.resourceVersion}`;
    expect((await stream.reaches(added)).summary()).toEqual(['reset', 'synced', added]);
  });
});

describe('a custom resource', () => {
  const group = `gateway-${randomUUID().slice(0, 8)}.example.com`;
  const crd = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions`;
  const widget = (spec) =>
    `{"apiVersion":"${group}/v1","kind":"Widget","metadata":{"name":"w"},"spec":${spec}}`;
  const versions = (description) => {
    const free = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
    const openAPIV3Schema = { type: 'object', description, properties: { spec: free, status: free } };
    return [
      { name: 'v1', served: true, storage: true, subresources: { status: {} }, schema: { openAPIV3Schema } },
    ];
  };

  beforeAll(async () => {
    const names = { plural: 'widgets', kind: 'Widget' };
    await cluster.post(crd, {
      metadata: { name: `widgets.${group}` },
      spec: { group, names, scope: 'Namespaced', versions: versions('one') },
    });
    await eventually(() => cluster.get(`/apis/${group}/v1/widgets`));
  });

  test('under krm-spec/v1 sends nothing for status, and a stale save recovers through a read', async () => {
    const { scope, path } = await scopeFor(cluster, 'widgets', group);
    await cluster.post(path, widget('{"size":1}'));
    const gateway = await gatewayOn(cluster, { projection: 'krm-spec/v1', sharedWatches: true });
    const editor = await editorOn(gateway, scope);
    const stream = await (await gateway.stream(scope)).reaches('synced');
    editor.set(['spec', 'size'], 2);

    for (let beat = 0; beat < 20; beat++) await cluster.patch(`${path}/w/status`, { status: { beat } });
    await eventually(() => expect(gateway.count('suppressed')).toBe(20));

    expect(await firstValueFrom(editor.save())).toEqual({ type: 'version-stale' });
    expect(editor.state.draft).not.toHaveProperty('status');
    expect(await firstValueFrom(editor.save())).toMatchObject({ type: 'saved' });
    await eventually(() => expect(editor.state).toMatchObject({ phase: 'idle', changes: [] }));

    const stored = await cluster.get(`${path}/w`);
    expect(stored).toMatchObject({ spec: { size: 2 }, status: { beat: 19 } });
    const echo = `modified w@${stored.metadata.resourceVersion}`;
    expect((await stream.reaches(echo)).summary().slice(2)).toEqual(['synced', echo]);
  });

  test('keeps large integers in streams, reads and saves, and passes warnings', async () => {
    const { scope, path } = await scopeFor(cluster, 'widgets', group);
    const { metadata } = await cluster.post(path, widget('{"big":9007199254740993}'));
    const gateway = await gatewayOn(cluster);
    const stream = await (await gateway.stream(scope)).reaches('synced');
    expect(stream.text).toContain('"big":9007199254740993');

    const named = { ...scope, name: 'w' };
    const list = '"list":[9223372036854775807]';
    const saved = await gateway.save(
      named,
      JSON.stringify(saveOf({ metadata }, { spec: 0, nope: 1 })).replace('"spec":0', `"spec":{${list}}`),
    );
    expect(saved.headers.get('warning')).toContain('unknown field');
    await stream.reaches(`modified w@${saved.headers.get('x-krm-resource-version')}`);
    for (const text of [
      stream.text,
      await (await gateway.read(named)).text(),
      await (await cluster.fetchAs()(`${path}/w`)).text(),
    ]) {
      expect(text).toContain(`"big":9007199254740993,${list}`);
    }
  });

  test("withholds the host's paths, and keeps revisions through a real resync", async () => {
    const { scope, path } = await scopeFor(cluster, 'widgets', group);
    await cluster.post(
      path,
      widget('{"size":1,"password":"hidden-1","users":[{"name":"a","key":"hidden-2"}]}'),
    );
    const resources = [{ group, resource: 'widgets', redact: ['/spec/password', '/spec/users/*/key'] }];
    const gateway = await gatewayOn(cluster, { resources });
    const stream = await (await gateway.stream(scope)).reaches('synced');
    const editor = await editorOn(gateway, scope);
    expect(editor.state.server.spec).toEqual({ size: 1, users: [{ name: 'a' }] });
    // Saving any part of the list would replace it, and so drop the key.
    expect(editor.isEditable(['spec', 'users', 0, 'name'])).toBe(false);
    editor.set(['spec', 'size'], 2);

    await cluster.patch(`${path}/w`, { spec: { password: 'hidden-3' } });
    await eventually(() => expect(stream.events()).toHaveLength(4));
    // A new schema restarts the server's cache of this resource, which expires every checkpoint.
    await cluster.patch(`${crd}/widgets.${group}`, { spec: { versions: versions('two') } });
    await eventually(() =>
      expect(stream.events().slice(4)).toMatchObject([
        { code: 'RESYNC_REQUIRED', terminal: false },
        { type: 'reset' },
        {
          redacted: [
            { path: '/spec/password', rev: 2 },
            { path: '/spec/users/0/key', rev: 1 },
          ],
        },
        { type: 'synced' },
      ]),
    );
    expect(stream.text).not.toContain('hidden');
    expect(editor.state.draft.spec.size).toBe(2);
  });
});
