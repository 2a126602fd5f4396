import type { FakeCluster } from '../../testing/fake-cluster.js';
import { writeCrash, writeRequests } from './logs.js';
import { reportStatus, stepRollout } from './rollout.js';
import { DEPLOYMENTS, type Deployment, PODS, type Pod, isReady, podStatus } from './workloads.js';

// Often enough to see a Deployment's status move, and seldom enough that a save under a version gets through.
const TICKS_BETWEEN_CRASHES = 5;

// One loose Pod in this many crashes at each tick.
const LOOSE_PODS_PER_CRASH = 100;

// A demo of many thousands of Pods is for measuring lists, so only the first Pods keep writing.
const MAX_LOG_WRITERS = 100;

/** Plays the controllers and kubelets for one moment. Nothing is random, so a run can be repeated. */
export function runControllers(cluster: FakeCluster, tick: number): void {
  const byOwner = new Map<string | undefined, Pod[]>();
  for (const pod of cluster.list<Pod>(PODS)) {
    const owner = pod.metadata.ownerReferences?.find(({ kind }) => kind === 'Deployment')?.uid;
    if (!byOwner.get(owner)?.push(pod)) byOwner.set(owner, [pod]);
  }
  const loose = byOwner.get(undefined) ?? [];
  byOwner.delete(undefined);
  const setStatus = (pod: Pod, to: 'running' | 'crashed'): Pod => {
    if (to === 'crashed') writeCrash(cluster, pod);
    return cluster.patch<Pod>(pod, { status: podStatus(pod, to) });
  };
  for (const pod of [...byOwner.values(), loose].flat().slice(0, MAX_LOG_WRITERS)) {
    skipMalformed(() => writeRequests(cluster, pod, tick));
  }

  const deployments = cluster.list<Deployment>(DEPLOYMENTS);
  const crashing = tick > 0 ? (tick / TICKS_BETWEEN_CRASHES) % deployments.length : -1;
  deployments.forEach((deployment, index) => {
    const owned = byOwner.get(deployment.metadata.uid) ?? [];
    byOwner.delete(deployment.metadata.uid);
    skipMalformed(() => {
      const [first, ...rest] = owned;
      const crashes = first && index === crashing && owned.every(isReady);
      if (crashes) reportStatus(cluster, deployment, [setStatus(first, 'crashed'), ...rest]);
      else stepRollout(cluster, deployment, owned);
    });
  });
  for (const orphan of [...byOwner.values()].flat()) cluster.delete(orphan);

  const period = Math.min(loose.length, LOOSE_PODS_PER_CRASH);
  loose.forEach((pod, index) => {
    if (!isReady(pod)) skipMalformed(() => setStatus(pod, 'running'));
    else if (tick > 0 && index % period === tick % period) skipMalformed(() => setStatus(pod, 'crashed'));
  });
}

/** The demo validates less than Kubernetes does. An object that cannot run stays as it is, and stops no other. */
function skipMalformed(step: () => unknown): void {
  try {
    step();
  } catch {
    // Its status shows that nothing happens.
  }
}
