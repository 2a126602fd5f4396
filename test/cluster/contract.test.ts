import { afterAll, beforeAll, describe } from 'vitest';
import { type Backend, CUSTOM, GROUP, testOn } from '../contract/client.js';
import { streamsRefused, streamsRefusedInStream, streamsServed } from '../contract/streaming-list.js';
import { contract } from '../contract/suite.js';
import { installWebhook } from '../contract/webhook.js';
import { eventually, ownCluster, sharedCluster } from './support/cluster.js';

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

async function connect(cluster = sharedCluster()): Promise<Backend> {
  const namespace = await cluster.namespace();
  return {
    namespace,
    fetch: cluster.fetchAs('admin'),
    admit: (hook) => installWebhook(cluster, namespace, hook),
    async letBob(verbs) {
      await cluster.grant('bob', namespace, { resource: 'configmaps', verbs });
    },
    // A change of schema restarts the resource's cache, which forgets its history.
    async expireRelics() {
      await cluster.patch(`${DEFINITIONS}/relics.${GROUP}`, {
        spec: { versions: versions(CUSTOM[1], namespace) },
      });
    },
  };
}

/** Kubernetes streams a list from its cache only where etcd reports progress on request: 3.4.31, 3.5.13 and later. */
async function cacheCanStream() {
  const { etcdserver } = await (await fetch(`${sharedCluster().etcdURL}/version`)).json();
  const [, minor, patch] = etcdserver.split('.').map(Number);
  return minor > 5 || patch >= (minor === 5 ? 13 : 31);
}

contract(connect);

describe('streaming lists', async () => {
  // Events have no cache, so they stream on any etcd.
  streamsServed(testOn(connect), 'events');
  if (await cacheCanStream()) streamsServed(testOn(connect), 'configMaps');
  else streamsRefusedInStream(testOn(connect));
  const apiserverFlags = ['--feature-gates=WatchList=false'];
  streamsRefused(testOn(async () => connect(await ownCluster({ apiserverFlags }))));
});
