import { expect, onTestFinished } from 'vitest';
import { LiveResourceStore, fetchTransport, nativeSource } from '../../../src/index.js';
import { eventually } from './cluster.js';

export const configMapsIn = (namespace) => ({ version: 'v1', resource: 'configmaps', namespace });

export const createConfigMap = (cluster, namespace, name, labels = {}) =>
  cluster.post(`/api/v1/namespaces/${namespace}/configmaps`, {
    metadata: { name, labels },
    data: { colour: 'red' },
  });

/** A store that closes with the test, and notes its requests, its failures and its changes. */
export function openStore(options, makeSource: any = nativeSource) {
  const send = options.transport ?? fetchTransport(options.fetch);
  const [requests, failures, changes] = [[], [], []];
  const transport = (request) => {
    requests.push(request.kind);
    return send(request);
  };
  const store = new LiveResourceStore<any>(makeSource({ backoff: { maxMs: 2000 }, ...options, transport }));
  onTestFinished(() => store.close());
  store.connection$.subscribe((state) => 'error' in state && failures.push(state.error));
  store.objectEvents$.subscribe(({ type, object }) => changes.push(`${type} ${object.metadata.name}`));
  const holds = (names, status = 'live') =>
    eventually(() => {
      const held = store.snapshot.objects.map(({ metadata }) => metadata.name);
      expect([store.connection.status, held]).toEqual([status, names]);
    });
  return { store, requests, failures, changes, holds };
}

/** Installs a custom resource for one test. Changing its schema makes the server drop its watch history. */
export async function installWidgets(cluster) {
  const namespace = await cluster.namespace();
  const group = `${namespace}.example.com`;
  const crds = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
  const versionsWith = (description) => [
    { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object', description } } },
  ];
  await cluster.post(crds, {
    metadata: { name: `widgets.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { plural: 'widgets', kind: 'Widget' },
      versions: versionsWith('a'),
    },
  });
  const path = `/apis/${group}/v1/namespaces/${namespace}/widgets`;
  await eventually(() => cluster.get(path));
  return {
    scope: { group, version: 'v1', resource: 'widgets', namespace },
    create: (name) => cluster.post(path, { apiVersion: `${group}/v1`, kind: 'Widget', metadata: { name } }),
    expireHistory: () => cluster.patch(`${crds}/widgets.${group}`, { spec: { versions: versionsWith('b') } }),
    uninstall: () => cluster.delete(`${crds}/widgets.${group}`),
  };
}
