import type { FakeCluster } from '../../testing/fake-cluster.js';
import { type Pod, isReady } from './workloads.js';

const PATHS = ['/', '/cart', '/healthz', '/api/orders', '/api/search?q=tea'];

/** Has each container of a running Pod write a line. */
export function writeRequests(cluster: FakeCluster, pod: Pod, tick: number): void {
  if (!isReady(pod)) return;
  const turn = tick + pod.metadata.name.length;
  const [level, status] = turn % 11 === 10 ? ['warn', 404] : ['info', 200];
  for (const { name } of pod.spec.containers) {
    const request = `GET ${PATHS[turn % PATHS.length]} ${status} ${3 + ((turn * 7) % 40)}ms`;
    cluster.writeLog(pod, `${level} ${name} request ${tick}: ${request}`, name);
  }
}

/** The last line of each container of a Pod that is about to crash. */
export function writeCrash(cluster: FakeCluster, pod: Pod): void {
  for (const { name } of pod.spec.containers) {
    cluster.writeLog(pod, `error ${name} lost its database, exiting`, name);
  }
}
