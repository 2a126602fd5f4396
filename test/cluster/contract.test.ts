import { afterAll, beforeAll } from 'vitest';
import { CUSTOM, GROUP } from '../contract/client.js';
import { contract } from '../contract/suite.js';
import { installWebhook } from '../contract/webhook.js';
import { eventually, sharedCluster } from './support/cluster.js';

const DEFINITIONS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

const versions = ({ version, statusSubresource = false }, description = '') => [
  {
    name: version,
    served: true,
    storage: true,
    subresources: statusSubresource ? { status: {} } : undefined,
    schema: {
      openAPIV3Schema: { type: 'object', description, 'x-kubernetes-preserve-unknown-fields': true },
    },
  },
];

beforeAll(async () => {
  const cluster = sharedCluster();
  for (const definition of CUSTOM) {
    const { resource: plural, kind } = definition;
    const spec = {
      group: GROUP,
      scope: 'Namespaced',
      names: { plural, kind },
      versions: versions(definition),
    };
    await cluster.post(DEFINITIONS, { metadata: { name: `${plural}.${GROUP}` }, spec });
    // A watch is answered with 429 until the resource's cache has started.
    await eventually(() => cluster.get(`/apis/${GROUP}/v1/${plural}?resourceVersion=0`));
  }
});

afterAll(async () => {
  for (const { resource } of CUSTOM) await sharedCluster().delete(`${DEFINITIONS}/${resource}.${GROUP}`);
});

contract(async () => {
  const cluster = sharedCluster();
  const namespace = await cluster.namespace();
  return {
    namespace,
    fetch: cluster.fetchAs('admin'),
    admit: (hook) => installWebhook(cluster, namespace, hook),
    async letBobRead() {
      await cluster.grant('bob', namespace, { resource: 'configmaps', verbs: ['get', 'list', 'watch'] });
    },
    // A change of schema restarts the resource's cache, which forgets its history.
    async expireRelics() {
      await cluster.patch(`${DEFINITIONS}/relics.${GROUP}`, {
        spec: { versions: versions(CUSTOM[1], namespace) },
      });
    },
  };
});
