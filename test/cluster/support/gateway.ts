import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { serverUpstream } from '../../../src/host/index.js';
import { startGateway } from '../../gateway/support/host.js';
import { eventually } from './cluster.js';

const READ = ['get', 'list', 'watch'];

/** A namespace in which alice may read and patch a resource, and the service identity may only watch it. */
export async function scopeFor(cluster, resource: string, group = '') {
  const name = `gateway-${randomUUID().slice(0, 8)}`;
  const rbac = '/apis/rbac.authorization.k8s.io/v1';
  const rules = [
    { apiGroups: ['authorization.k8s.io'], resources: ['subjectaccessreviews'], verbs: ['create'] },
    { apiGroups: [''], resources: ['users', 'groups'], verbs: ['impersonate'] },
  ];
  await cluster.post(`${rbac}/clusterroles`, { metadata: { name }, rules });
  await cluster.post(`${rbac}/clusterrolebindings`, {
    metadata: { name },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name },
    subjects: [{ kind: 'User', name: 'service' }],
  });
  const namespace = await cluster.namespace();
  await cluster.grant('service', namespace, { group, resource, verbs: ['list', 'watch'] });
  await cluster.grant('alice', namespace, { group, resource, verbs: [...READ, 'patch'] });
  return {
    scope: { group, version: 'v1', resource, namespace },
    path: `${group ? `/apis/${group}` : '/api'}/v1/namespaces/${namespace}/${resource}`,
    /** Lets a user read, and returns the path of the binding. */
    allow: (user) => cluster.grant(user, namespace, { group, resource, verbs: READ }),
  };
}

/** A gateway with the service identity's credentials. */
export const gatewayOn = ({ url, ca, tokens }, options = {}) =>
  startGateway({ upstream: serverUpstream({ url, ca, token: tokens.service }), ...options });

/** Waits until a store is live, and returns it. */
export async function live(store) {
  await eventually(() => expect(store.connection.status).toBe('live'));
  return store;
}

const identities = (objects) =>
  objects.map(({ metadata }) => [metadata.uid, metadata.resourceVersion]).sort();

/** Waits until each store is live and holds exactly what the server holds. */
export async function converge(cluster, path, stores) {
  const { items } = await cluster.get(path);
  await eventually(() => {
    for (const { snapshot } of stores) {
      expect([snapshot.connection.status, identities(snapshot.objects)]).toEqual(['live', identities(items)]);
    }
  });
}
