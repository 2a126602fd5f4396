import { expect } from 'vitest';
import { type ContractTest, METADATA, refusal, versionOf } from './client.js';

const MATCH = 'resourceVersionMatch=NotOlderThan';
const STREAM = `sendInitialEvents=true&${MATCH}&allowWatchBookmarks=true`;
const END = {
  type: 'BOOKMARK',
  object: { metadata: { annotations: { 'k8s.io/initial-events-end': 'true' } } },
};

export function streamsServed(it: ContractTest, resource: 'events' | 'configMaps') {
  it('sends what exists, marks the end, and then follows', async ({ api }) => {
    const objects = api[resource];
    await objects.create('a');
    const a = (await objects.patch('a', { metadata: { labels: { app: 'web' } } })).body;
    await objects.create('unselected');
    const watch = await objects.watch(`${STREAM}&labelSelector=app`);
    expect(await watch.next()).toEqual({ type: 'ADDED', object: a });
    const end = await watch.next();
    expect(end).toMatchObject(END);
    expect(Number(versionOf(end.object))).toBeGreaterThan(Number(versionOf(a)));
    await objects.delete('a');
    expect(await watch.next()).toMatchObject({ type: 'DELETED' });
  });

  it('sends the mark alone for an empty collection, also as metadata', async ({ api }) => {
    expect(await (await api[resource].watch(STREAM)).next()).toMatchObject(END);
    expect(await (await api[resource].watch(STREAM, { accept: METADATA })).next()).toMatchObject(END);
  });

  it('sends the present, not the history, when given an older version', async ({ api }) => {
    const objects = api[resource];
    const old = await objects.create('a');
    const a = (await objects.patch('a', { metadata: { labels: { app: 'web' } } })).body;
    const watch = await objects.watch(`${STREAM}&resourceVersion=${versionOf(old)}`);
    expect(await watch.next()).toEqual({ type: 'ADDED', object: a });
    expect(await watch.next()).toMatchObject(END);
  });

  it('reports 504 in the stream for a version from the future', async ({ api }) => {
    const watch = await api[resource].watch(`${STREAM}&resourceVersion=99999999`);
    const details = { causes: [{ reason: 'ResourceVersionTooLarge' }] };
    expect(await watch.next()).toMatchObject({
      type: 'ERROR',
      object: refusal(504, 'Timeout', { details }).body,
    });
  });

  it('has no mark without bookmarks, and no objects with sendInitialEvents=false', async ({ api }) => {
    const objects = api[resource];
    const a = await objects.create('a');
    const unmarked = await objects.watch(`sendInitialEvents=true&${MATCH}`);
    expect(await unmarked.next()).toEqual({ type: 'ADDED', object: a });
    const fromNow = await objects.watch(`sendInitialEvents=false&${MATCH}&resourceVersion=${versionOf(a)}`);
    const added = { type: 'ADDED', object: await objects.create('b') };
    expect([await unmarked.next(), await fromNow.next()]).toEqual([added, added]);
  });

  it.for([
    ['watch=1&sendInitialEvents=true', 'resourceVersionMatch'],
    [`watch=1&resourceVersion=1&${MATCH}`, 'resourceVersionMatch'],
    ['sendInitialEvents=true', 'sendInitialEvents'],
  ])('refuses %s', async ([query, field], { api }) => {
    expect(await api[resource].list(query)).toMatchObject({ ...refusal(422, 'Invalid'), fields: [field] });
  });
}

export function streamsRefusedInStream(it: ContractTest) {
  it('on an older etcd, accepts one and reports 500 in the stream', async ({ api: { configMaps } }) => {
    const watch = await configMaps.watch(STREAM);
    const message = expect.stringContaining('RequestWatchProgress is disabled');
    expect([watch.status, await watch.next(), await watch.next()]).toMatchObject([
      200,
      { type: 'ERROR', object: refusal(500, 'InternalError', { message }).body },
      undefined,
    ]);
  });
}

export function streamsRefused(it: ContractTest) {
  it('with the feature gate off, answers 422', async ({ api: { configMaps } }) => {
    expect(await configMaps.list(`watch=1&${STREAM}`)).toMatchObject({
      ...refusal(422, 'Invalid', { details: { kind: 'ListOptions' } }),
      fields: ['sendInitialEvents'],
    });
  });
}
