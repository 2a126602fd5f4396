import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { startControllers } from '../../../scripts/cluster/controllers.mjs';
import { startKubelet } from '../../../scripts/cluster/kubelet.mjs';
import { startCluster } from '../../../scripts/cluster/start-cluster.mjs';
import { clusterAt } from '../../cluster/support/cluster.js';
import { startServe } from '../support/serve.js';
import { folder, serveConsole } from './support.js';

/** An API server with its controllers and a node, for one test file. Pods with the label `held` are left alone. */
export function useCluster() {
  let started, controllers, kubelet, asAdmin;
  let cluster: ReturnType<typeof clusterAt>;
  beforeAll(async () => {
    started = await startCluster();
    cluster = clusterAt(started.info);
    controllers = await startControllers(started.info);
    kubelet = await startKubelet(started.info, { mayStart: (pod) => !pod.metadata.labels?.held });
    asAdmin = await startServe('--kubeconfig', cluster.kubeconfigs.admin, '--www', join(folder, 'dist'));
  });
  afterAll(async () => {
    await asAdmin?.stop();
    await kubelet?.stop();
    await controllers?.stop();
    await started?.stop();
  });

  /** Creates an object named web in a new namespace, and gives the address of its page. */
  return async function given(api, resource, content, user = 'admin') {
    const namespace = await cluster.namespace();
    const collection = `${api}/namespaces/${namespace}/${resource}`;
    await cluster.post(collection, { ...content, metadata: { name: 'web', ...content.metadata } });
    const origin =
      user === 'admin' ? asAdmin.origin : await serveConsole('--kubeconfig', cluster.kubeconfigs[user]);
    return {
      cluster,
      kubelet,
      namespace,
      collection,
      origin,
      url: `${origin}/${resource}/${namespace}/web`,
      stored: () => cluster.get(`${collection}/web`),
      patch: (patch) => cluster.patch(`${collection}/web`, patch),
      kubectl: (...args) => cluster.kubectl(['-n', namespace, ...args]),
    };
  };
}
