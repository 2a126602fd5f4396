import { expect, vi } from 'vitest';
import { type ContractTest, METADATA, METADATA_LIST, refusal, versionOf } from './client.js';

const since = (object) => `resourceVersion=${versionOf(object)}`;

export function watches(it: ContractTest) {
  it('replays what was missed, then follows', async ({ api: { configMaps } }) => {
    const a = await configMaps.create('a');
    const b = await configMaps.create('b');
    const watch = await configMaps.watch(since(a));
    const patched = (await configMaps.patch('a', { data: { colour: 'blue' } })).body;
    await configMaps.delete('a');
    expect(await watch.next()).toEqual({ type: 'ADDED', object: b });
    expect(await watch.next()).toEqual({ type: 'MODIFIED', object: patched });
    const deleted = await watch.next();
    expect(deleted).toMatchObject({ type: 'DELETED', object: { kind: 'ConfigMap', data: patched.data } });
    expect(Number(versionOf(deleted.object))).toBeGreaterThan(Number(versionOf(patched)));
  });

  it('begins with what exists at version 0', async ({ api: { configMaps } }) => {
    const a = await configMaps.create('a');
    expect(await (await configMaps.watch('resourceVersion=0')).next()).toEqual({ type: 'ADDED', object: a });
  });

  it('shows leaving a selector as a deletion, with the old content and the new version', async ({
    api: { configMaps },
  }) => {
    const a = await configMaps.create('a', { metadata: { labels: { app: 'web' } } });
    const watch = await configMaps.watch(`${since(a)}&labelSelector=app`);
    const left = await configMaps.patch('a', { metadata: { labels: null }, data: { colour: 'blue' } });
    await configMaps.patch('a', { data: { colour: 'green' } });
    const back = await configMaps.patch('a', { metadata: { labels: { app: 'db' } } });
    const metadata = { ...a.metadata, resourceVersion: versionOf(left.body) };
    expect(await watch.next()).toEqual({ type: 'DELETED', object: { ...a, metadata } });
    expect(await watch.next()).toEqual({ type: 'ADDED', object: back.body });
  });

  it('sends nothing for a no-op or a dry run', async ({ api: { configMaps } }) => {
    const watch = await configMaps.watch(since(await configMaps.create('a')));
    await configMaps.patch('a?fieldManager=other', { data: { colour: 'red' } });
    await configMaps.patch('a?dryRun=All', { data: { colour: 'blue' } });
    await configMaps.post(configMaps.manifest('b'), 'dryRun=All');
    await configMaps.delete('a?dryRun=All');
    const c = await configMaps.create('c');
    expect(await watch.next()).toEqual({ type: 'ADDED', object: c });
  });

  it('ends cleanly at timeoutSeconds', async ({ api: { configMaps } }) => {
    const watch = await configMaps.watch(`${since(await configMaps.create('a'))}&timeoutSeconds=1`);
    expect([watch.status, await watch.next()]).toEqual([200, undefined]);
  });

  it('accepts a version from the future, and stays silent', async ({ api: { configMaps } }) => {
    const watch = await configMaps.watch('resourceVersion=99999999&timeoutSeconds=1');
    await configMaps.create('a');
    expect([watch.status, await watch.next()]).toEqual([200, undefined]);
  });

  it('answers 500 for a version that is not a number', async ({ api: { configMaps } }) => {
    expect((await configMaps.watch('resourceVersion=abc')).status).toBe(500);
  });

  it('ends when its history expires, and reports 410 in the stream on resuming', async ({ api }) => {
    const relic = await api.relics.create('a');
    const accepted = () =>
      vi.waitUntil(
        async () => {
          const watch = await api.relics.watch(since(relic));
          return watch.status === 200 && watch;
        },
        { timeout: 90_000 },
      );
    const before = await accepted();
    await api.expireRelics();
    expect(await before.next()).toBeUndefined();
    const after = await accepted();
    const message = expect.stringMatching(/^too old resource version: \d+ \(\d+\)$/);
    expect(await after.next()).toMatchObject({
      type: 'ERROR',
      object: refusal(410, 'Expired', { message }).body,
    });
    expect(await after.next()).toBeUndefined();
  });

  it('sends metadata alone when asked, and ends at the first event when asked for the list form', async ({
    api: { configMaps },
  }) => {
    const a = await configMaps.create('a');
    const right = await configMaps.watch(since(a), { accept: METADATA });
    const wrong = await configMaps.watch(since(a), { accept: METADATA_LIST });
    const { metadata } = await configMaps.create('b');
    const object = { kind: 'PartialObjectMetadata', apiVersion: 'meta.k8s.io/v1', metadata };
    expect(await right.next()).toEqual({ type: 'ADDED', object });
    expect([wrong.status, await wrong.next()]).toEqual([200, undefined]);
  });

  it('removes an object with its last finalizer, without the edit that came with it', async ({
    api: { configMaps },
  }) => {
    await configMaps.create('a', { metadata: { finalizers: ['example.com/hold'] } });
    const marked = (await configMaps.delete('a')).body;
    const watch = await configMaps.watch(since(marked));
    const { body } = await configMaps.patch('a', {
      metadata: { finalizers: null },
      data: { colour: 'blue' },
    });
    expect([body.data, versionOf(body)]).toEqual([{ colour: 'blue' }, versionOf(marked)]);
    expect(await watch.next()).toMatchObject({ type: 'DELETED', object: { data: { colour: 'red' } } });
  });
}
