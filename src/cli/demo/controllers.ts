import { groupBy } from '../../json/group-by.js';
import type { FakeCluster } from '../../testing/fake-cluster.js';
import { writeCrash, writeRequests } from './logs.js';
import { type PodIndex, take } from './pod-index.js';
import { reportStatus, stepRollout } from './rollout.js';
import {
  DEPLOYMENTS,
  type Deployment,
  type Pod,
  REPLICA_SETS,
  isReady,
  ownerOf,
  podStatus,
} from './workloads.js';

// Often enough to see a Deployment's status move, and seldom enough that a save under a version gets through.
const TICKS_BETWEEN_CRASHES = 5;

// One loose Pod in this many crashes at each tick.
const LOOSE_PODS_PER_CRASH = 100;

// With as many restarts, that is 1,000 writes a tick. The same thread has to serve the page meanwhile.
const MAX_LOOSE_CRASHES = 500;

// A demo of many thousands of Pods is for measuring lists, so only the first Pods keep writing.
const MAX_LOG_WRITERS = 100;

/** Plays the controllers and kubelets for one moment. Nothing is random, so a run can be repeated. */
export function runControllers(cluster: FakeCluster, pods: PodIndex, tick: number): void {
  const writers = [...pods.owned.values(), ...take(pods.loose.values(), MAX_LOG_WRITERS)];
  for (const pod of writers.slice(0, MAX_LOG_WRITERS)) skipMalformed(() => writeRequests(cluster, pod, tick));
  runDeployments(cluster, pods, tick);

  const crashes = Math.min(Math.ceil(pods.loose.size / LOOSE_PODS_PER_CRASH), MAX_LOOSE_CRASHES);
  const crashing = pods.nextLoose(crashes).filter(isReady);
  for (const pod of [...pods.waiting.values()]) {
    skipMalformed(() => cluster.patch(pod, { status: podStatus(pod, 'running') }));
  }
  for (const pod of crashing) skipMalformed(() => crash(cluster, pod));
}

function runDeployments(cluster: FakeCluster, pods: PodIndex, tick: number): void {
  const deployments = cluster.list<Deployment>(DEPLOYMENTS);
  const owners = collectGarbage(cluster, deployments, pods);
  const ownerOfPod = (pod: Pod): string | undefined => owners.get(ownerOf(pod, 'ReplicaSet') ?? '');
  const byDeployment = new Map(groupBy([...pods.owned.values()], ownerOfPod));
  const crashing = tick > 0 ? (tick / TICKS_BETWEEN_CRASHES) % deployments.length : -1;
  deployments.forEach((deployment, index) => {
    const owned = byDeployment.get(deployment.metadata.uid) ?? [];
    skipMalformed(() => {
      const [first, ...rest] = owned;
      const crashes = first && index === crashing && owned.every(isReady);
      if (crashes) reportStatus(cluster, deployment, [crash(cluster, first), ...rest]);
      else stepRollout(cluster, deployment, owned);
    });
  });
}

/** Deletes what has lost its owner, and ReplicaSets without Pods. It gives the Deployment of each that is left. */
function collectGarbage(
  cluster: FakeCluster,
  deployments: readonly Deployment[],
  pods: PodIndex,
): Map<string, string | undefined> {
  const inUse = new Set([...pods.owned.values()].map((pod) => ownerOf(pod, 'ReplicaSet')));
  const owners = new Map<string, string | undefined>();
  for (const set of cluster.list(REPLICA_SETS)) {
    const owner = ownerOf(set, 'Deployment');
    const isNeeded =
      inUse.has(set.metadata.uid) && deployments.some(({ metadata }) => metadata.uid === owner);
    if (owner && !isNeeded) cluster.delete(set);
    else owners.set(set.metadata.uid, owner);
  }
  for (const pod of [...pods.owned.values()]) {
    if (!owners.has(ownerOf(pod, 'ReplicaSet') ?? '')) cluster.delete(pod);
  }
  return owners;
}

function crash(cluster: FakeCluster, pod: Pod): Pod {
  writeCrash(cluster, pod);
  return cluster.patch<Pod>(pod, { status: podStatus(pod, 'crashed') });
}

/** The demo validates less than Kubernetes does. An object that cannot run stays as it is, and stops no other. */
function skipMalformed(step: () => unknown): void {
  try {
    step();
  } catch {
    // Its status shows that nothing happens.
  }
}
