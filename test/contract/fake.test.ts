import { describe } from 'vitest';
import { type FakeClusterOptions, fakeCluster } from '../../src/testing/index.js';
import { type Backend, CUSTOM, testOn } from './client.js';
import { streamsRefused, streamsRefusedInStream, streamsServed } from './streaming-list.js';
import { contract } from './suite.js';

const componentStatuses = {
  version: 'v1',
  resource: 'componentstatuses',
  kind: 'ComponentStatus',
  namespaced: false,
  lacks: ['watch', 'uid', 'resourceVersion', 'listResourceVersion'],
} as const;

const fake = (options?: FakeClusterOptions) => async (): Promise<Backend> => {
  const namespace = 'app';
  const cluster = fakeCluster({
    resources: [...CUSTOM, componentStatuses],
    objects: [{ apiVersion: 'v1', kind: 'ComponentStatus', metadata: { name: 'etcd-0' } }],
    namespaces: [namespace],
    ...options,
  });
  return {
    namespace,
    fetch: cluster.fetch,
    admit: async (hook) => cluster.setAdmission(hook),
    expireRelics: async () => cluster.expireHistory(),
    letBob: async (verbs) =>
      cluster.setAuthorization(
        ({ user, verb, resource }) => user !== 'bob' || (resource === 'configmaps' && verbs.includes(verb)),
      ),
  };
};

contract(fake());

describe('streaming lists', () => {
  streamsServed(testOn(fake({ streamingLists: 'served' })), 'events');
  streamsRefusedInStream(testOn(fake({ streamingLists: 'refused-in-stream' })));
  streamsRefused(testOn(fake()));
});
