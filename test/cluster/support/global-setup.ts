import { startCluster } from '../../../scripts/cluster/start-cluster.mjs';

/** One API server for all files. A test that restarts or reconfigures a server starts its own. */
export default async function setup(project) {
  const cluster = await startCluster();
  project.provide('cluster', cluster.info);
  return cluster.stop;
}
