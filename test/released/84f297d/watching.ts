// Stores, pools and streams, with subclasses, wider objects and a transport of the program's own.
import assert from 'node:assert/strict';
import {
  type ObjectEvent,
  type Scope,
  type StreamEvent,
  type Transport,
  KrmError,
  LiveResourceStore,
  StorePool,
  conditionalEditors,
  connectNativeWatch,
  formatPath,
  isKrmError,
  matchesSelector,
  metadataSource,
  nativeCollectionURL,
  nativeObjectURL,
  nativeSource,
  readPath,
  resourceStreamURL,
  watchResources,
  watchScopes,
} from 'krm-rx';
import { fakeCluster, marbleSource } from 'krm-rx/testing';
import { NEVER, filter, firstValueFrom as first, of, startWith } from 'rxjs';
import { type ConfigMap, ref, scope, settings, until } from './shared.js';

const cluster = fakeCluster({ objects: [settings] });
const transport: Transport = (request) =>
  cluster.transport({ ...request, headers: { ...request.headers, 'x-app': 'shop' } });

// A row of a program's own table of resources, and its own configuration.
const row = {
  ...scope,
  kind: 'ConfigMap',
  namespaced: true,
  label: 'Config maps',
  verbs: ['get'],
  names: { short: 'cm' },
};
const config = { proxy: '/k8s', transport, theme: 'dark', retries: 3 };

class SettingsStore extends LiveResourceStore<ConfigMap> {
  closes = 0;
  constructor() {
    super(nativeSource({ ...config, scope: row }), { batchMs: 0 });
  }
  get names() {
    return this.snapshot.objects.map(({ metadata }) => metadata.name);
  }
  override close() {
    this.closes++;
    super.close();
  }
}

const store = new SettingsStore();
await until(() => store.connection.status === 'live');
assert.deepEqual(store.snapshot, {
  objects: [cluster.get(ref)],
  synced: true,
  connection: { status: 'live' },
});
assert.deepEqual([store.names, cluster.requests[0].headers['x-app']], [['settings'], 'shop']);
const editors = conditionalEditors(store);
assert.deepEqual(await first(editors.byName$({ name: 'absent' })), { status: 'not-found' });

const objectEvents: ObjectEvent<ConfigMap>[] = [];
store.objectEvents$.subscribe((event) => objectEvents.push(event));
const previous = cluster.get<ConfigMap>(ref);
const object = cluster.patch<ConfigMap>(ref, { data: { colour: 'green' } });
assert.deepEqual(await until(() => objectEvents.find(({ type }) => type === 'modified')), {
  type: 'modified',
  object,
  previous,
});

cluster.inject({ type: 'status', status: 403, verb: ['list', 'watch'], count: Infinity });
cluster.dropWatches();
await until(() => store.connection.status === 'terminal');
assert.deepEqual(Object.keys(store.connection).sort(), ['error', 'status']);
cluster.clearFaults();
store.close();
assert.equal(store.closes, 1);

const events: StreamEvent[] = [];
const watch = connectNativeWatch(nativeCollectionURL('/k8s', row), config).subscribe((event) =>
  events.push(event),
);
await until(() => events.some((event) => event.type === 'connection' && event.state.status === 'live'));
watch.unsubscribe();
assert.deepEqual(
  events.filter(({ type }) => type !== 'connection'),
  [{ type: 'reset' }, { type: 'added', object }, { type: 'synced' }],
);

class CountingPool extends StorePool<ConfigMap> {
  made: Scope[];
  constructor(made: Scope[] = []) {
    super((wanted) => (made.push(wanted), cluster.source(wanted)), { lingerMs: 0 });
    this.made = made;
  }
}
const pool = new CountingPool();
const lease = pool.acquire(row);
const merged = await first(watchScopes(pool, [scope]).pipe(filter(({ synced }) => synced)));
assert.deepEqual([merged.objects, merged.settled, pool.made.length], [[object], true, 1]);
assert.equal(merged.scopes[0].store, lease.store);
lease.release();
pool.close();

const metadata = await first(
  watchResources(metadataSource({ ...config, scope })).pipe(filter(({ synced }) => synced)),
);
assert.equal(metadata.objects[0].kind, 'PartialObjectMetadata');

const scripted = marbleSource<ConfigMap>({
  events$: NEVER.pipe(startWith({ type: 'snapshot', objects: [object as ConfigMap] } as const)),
  writes: [of(403)],
});
const scriptedStore = new LiveResourceStore(scripted.source);
const editor = conditionalEditors(scriptedStore).open(object);
editor.set(['data', 'colour'], 'blue');
assert.deepEqual(
  [(await first(editor.save())).type, scripted.requests.map(({ method, kind }) => [method, kind])],
  ['refused', [['PATCH', 'write']]],
);
scriptedStore.close();

class QuotaError extends KrmError {
  constructor() {
    super('FORBIDDEN', 'Over quota.', { httpStatus: 403 });
  }
}
assert(isKrmError(new QuotaError()));

assert.equal(nativeObjectURL('/k8s', ref), '/k8s/api/v1/namespaces/default/configmaps/settings');
assert.equal(resourceStreamURL('/s', row), '/s?version=v1&resource=configmaps&namespace=default');
assert.equal(
  formatPath(['spec', 'containers', { name: 'web' }, 'a.b']),
  'spec.containers[name="web"]["a.b"]',
);
assert.equal(readPath({ list: [{ name: 'web', port: 80 }] }, ['list', { name: 'web' }, 'port']), 80);
assert(matchesSelector('tier in (web),!old', { tier: 'web' }));
