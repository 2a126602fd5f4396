// The clients that are compared. Each loads its code and returns a function that starts it. That calls
// `synced` after the list and `changed` for each event, and returns a way to read all that the client holds.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';

const GROUPS = { widgets: 'example.com', deployments: 'apps' };

/** The scope of a workload's resource, in all namespaces. */
export const scopeOf = (resource) => ({ group: GROUPS[resource], version: 'v1', resource });

const pathOf = (resource) => `${GROUPS[resource] ? `/apis/${GROUPS[resource]}` : '/api'}/v1/${resource}`;

async function krmRx({ omitting = false } = {}) {
  const { LiveResourceStore, machineryPaths, nativeSource } = await import('krm-rx');
  const omit = omitting ? machineryPaths : undefined;
  return ({ origin, resource, synced, changed }) => {
    const store = new LiveResourceStore(nativeSource({ proxy: origin, scope: scopeOf(resource), omit }));
    store.snapshot$.subscribe(() => undefined);
    store.objectEvents$.subscribe(({ type }) => type === 'modified' && changed());
    store.connection$.subscribe(({ status, error }) => {
      if (error) throw error;
      if (status === 'live') synced();
    });
    return () => store.snapshot.objects;
  };
}

async function informer() {
  const { CoreV1Api, CustomObjectsApi, KubeConfig, makeInformer } = await import('@kubernetes/client-node');
  return ({ origin, resource, count, synced, changed }) => {
    const config = new KubeConfig();
    config.loadFromClusterAndUser({ name: 'bench', server: origin, skipTLSVerify: true }, { name: 'bench' });
    const { group, version } = scopeOf(resource);
    const list = () =>
      group
        ? config.makeApiClient(CustomObjectsApi).listClusterCustomObject({ group, version, plural: resource })
        : config.makeApiClient(CoreV1Api).listPodForAllNamespaces();
    const cache = makeInformer(config, pathOf(resource), list);
    let added = 0;
    cache.on('add', () => ++added === count && synced());
    cache.on('update', changed);
    cache.on('error', (error) => {
      throw error;
    });
    void cache.start();
    return () => cache.list();
  };
}

/** Makes the stand-in the default cluster of this process, which is the only one that the fluent client asks. */
function useAsDefaultCluster(server) {
  const folder = mkdtempSync(join(tmpdir(), 'krm-rx-bench-'));
  process.once('exit', () => rmSync(folder, { recursive: true }));
  const config = {
    clusters: [{ name: 'bench', cluster: { server, 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'bench', user: { token: 'bench' } }],
    contexts: [{ name: 'bench', context: { cluster: 'bench', user: 'bench' } }],
    'current-context': 'bench',
  };
  writeFileSync((process.env.KUBECONFIG = join(folder, 'config')), JSON.stringify(config));
}

async function fluent() {
  const { GenericKind, K8s, WatchEvent } = await import('./peers/fluent-client.mjs');
  return ({ origin, resource, count, synced, changed }) => {
    useAsDefaultCluster(origin);
    const objects = new Map();
    const kindOverride = { ...scopeOf(resource), kind: resource, plural: resource };
    const watcher = K8s(GenericKind, { kindOverride }).Watch((object, phase) => {
      objects.set(object.metadata.uid, object);
      if (phase === 'MODIFIED') changed();
      else if (objects.size === count) synced();
    });
    for (const failure of [WatchEvent.LIST_ERROR, WatchEvent.WATCH_ERROR, WatchEvent.DATA_ERROR]) {
      // The client would catch what its listener throws.
      watcher.events.on(failure, (error) => void Promise.reject(error));
    }
    void watcher.start();
    return () => [...objects.values()];
  };
}

async function bare() {
  return ({ origin, resource, synced, changed }) => {
    const objects = new Map();
    const url = origin + pathOf(resource);
    const apply = (line) => {
      const { object } = JSON.parse(line);
      objects.set(object.metadata.uid, object);
      changed();
    };
    const watchFrom = (version) =>
      get(`${url}?watch=1&resourceVersion=${version}`, (input) =>
        createInterface({ input }).on('line', apply),
      );
    get(url, async (response) => {
      const { items, metadata } = await json(response);
      for (const object of items) objects.set(object.metadata.uid, object);
      synced();
      watchFrom(metadata.resourceVersion);
    });
    return () => [...objects.values()];
  };
}

export const clients = {
  'krm-rx': krmRx,
  'krm-rx, omit': () => krmRx({ omitting: true }),
  informer,
  'fluent client': fluent,
  'JSON.parse': bare,
};
