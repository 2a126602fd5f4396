import { fakeCluster } from '../../src/testing/index.js';
import { CUSTOM } from './client.js';
import { contract } from './suite.js';

contract(async () => {
  const namespace = 'app';
  const cluster = fakeCluster({ resources: CUSTOM, namespaces: [namespace] });
  return {
    namespace,
    fetch: cluster.fetch,
    admit: async (hook) => cluster.setAdmission(hook),
    expireRelics: async () => cluster.expireHistory(),
    letBobRead: async () =>
      cluster.setAuthorization(
        ({ user, verb, resource }) =>
          user !== 'bob' || (resource === 'configmaps' && ['get', 'list', 'watch'].includes(verb)),
      ),
  };
});
