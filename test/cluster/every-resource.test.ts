import { Subject, asyncScheduler, takeUntil, throwError } from 'rxjs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { conditionalEditors, fetchTransport, polledSource } from '../../src/index.js';
import { eventually, ownCluster, sharedCluster } from './support/cluster.js';
import { configMapsIn, createConfigMap, openStore } from './support/watching.js';

const cluster = sharedCluster();
const asAdmin = { proxy: cluster.url, fetch: cluster.fetchAs() };

// Events have no watch cache, so the server streams their lists whatever its etcd can do.
const eventsIn = (namespace) => ({ version: 'v1', resource: 'events', namespace });
const createEvent = (server, namespace, name) =>
  server.post(`/api/v1/namespaces/${namespace}/events`, {
    metadata: { name },
    involvedObject: { namespace },
  });

test('a streaming list brings the objects and their changes in one request', async () => {
  const namespace = await cluster.namespace();
  await createEvent(cluster, namespace, 'a');
  const { store, holds, requests } = openStore({
    ...asAdmin,
    scope: eventsIn(namespace),
    streamingList: true,
  });
  await holds(['a']);
  await createEvent(cluster, namespace, 'b');
  await holds(['a', 'b']);
  expect([store.snapshot.synced, requests]).toEqual([true, ['watch']]);
});

test('a streaming list that is refused in the stream gives way to paging', async () => {
  const namespace = await cluster.namespace();
  await createConfigMap(cluster, namespace, 'a');
  const { holds, requests, failures } = openStore({
    ...asAdmin,
    scope: configMapsIn(namespace),
    streamingList: true,
  });
  await holds(['a']);
  expect([requests, failures]).toEqual([['watch', 'list', 'watch'], []]);
});

test('someone who may list but not watch follows a collection by polling, and edits it', async () => {
  const namespace = await cluster.namespace();
  await cluster.grant('bob', namespace, { resource: 'configmaps', verbs: ['list', 'get', 'patch'] });
  for (const name of 'ab') await createConfigMap(cluster, namespace, name);
  const asBob = { proxy: cluster.url, fetch: cluster.fetchAs('bob'), scope: configMapsIn(namespace) };
  const watching = openStore(asBob).store;
  await eventually(() => expect(watching.connection.status).toBe('terminal'));
  expect(watching.connection.error.message).toMatch(/cannot watch resource .*"\. For .* use polledSource\.$/);

  const { store, holds, failures, changes } = openStore(
    { ...asBob, intervalMs: 100, pageSize: 1 },
    polledSource,
  );
  await holds(['a', 'b']);
  await cluster.delete(`/api/v1/namespaces/${namespace}/configmaps/b`);
  await holds(['a']);

  const editor = conditionalEditors(store).open(store.snapshot.objects[0]);
  editor.set(['data', 'colour'], 'blue');
  editor.save().subscribe();
  await eventually(() => expect(editor.state.changes).toEqual([]));
  expect((await cluster.get(`/api/v1/namespaces/${namespace}/configmaps/a`)).data).toEqual({
    colour: 'blue',
  });
  expect([changes, failures]).toEqual([['added a', 'added b', 'deleted b', 'modified a'], []]);
});

test('a watch cache that lags behind etcd is not taken for a restore', async () => {
  // Creating the namespace moves etcd past the last write to this resource.
  const scope = { version: 'v1', resource: 'podtemplates', namespace: await cluster.namespace() };
  const send = fetchTransport(asAdmin.fetch);
  let watches = 0;
  const transport = (request) =>
    request.kind === 'watch' && watches++ === 0 ? throwError(() => new Error('reset')) : send(request);
  const { holds, requests, failures } = openStore({ ...asAdmin, scope, transport });
  await holds([]);
  expect(requests).toEqual(['list', 'watch', 'probe', 'watch']);
  expect(failures.map(({ code }) => code)).toEqual(['NETWORK']);
});

test('a server that compacts often and has streaming lists off shows no error for either', async () => {
  const own = await ownCluster({
    apiserverFlags: ['--etcd-compaction-interval=1s', '--feature-gates=WatchList=false'],
  });
  const namespace = await own.namespace();
  await createEvent(own, namespace, 'a');

  // The test ends the first watch once its checkpoint is compacted away, and moves the clock to its due time.
  let skippedMs = 0;
  const clock = vi.spyOn(asyncScheduler, 'now').mockImplementation(() => Date.now() + skippedMs);
  onTestFinished(() => clock.mockRestore());
  const due$ = new Subject<void>();
  const send = fetchTransport(own.fetchAs());
  let checkpoint;
  const transport = (request) => {
    checkpoint = new URL(request.url).searchParams.get('resourceVersion');
    return send(request).pipe(takeUntil(due$));
  };
  const { holds, requests, failures } = openStore({
    proxy: own.url,
    scope: eventsIn(namespace),
    streamingList: true,
    transport,
  });
  await holds(['a']);
  expect(requests.splice(0)).toEqual(['watch', 'list', 'watch']);

  await eventually(() =>
    expect(
      own.get(
        `/api/v1/namespaces/${namespace}/events?resourceVersionMatch=Exact&resourceVersion=${+checkpoint + 1}`,
      ),
    ).rejects.toThrow(': 410 '),
  );
  skippedMs = 55_000;
  due$.next();
  await eventually(() => expect(requests).toEqual(['watch', 'list', 'watch']));
  await holds(['a']);
  expect(failures).toEqual([]);
});
