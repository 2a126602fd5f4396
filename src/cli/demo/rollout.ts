import { createHash } from 'node:crypto';
import type { FakeCluster } from '../../testing/fake-cluster.js';
import type { Manifest } from '../../testing/other-writer.js';
import { type Deployment, type Pod, REPLICA_SETS, isReady, podStatus } from './workloads.js';

type Owner = Pick<Deployment, 'apiVersion' | 'kind' | 'metadata'>;

// Stands in for a quota, so that any number of replicas can be typed.
const MAX_PODS = 200;

const HASH_LABEL = 'pod-template-hash';

const hashOf = ({ spec }: Deployment): string =>
  createHash('sha256').update(JSON.stringify(spec.template)).digest('hex').slice(0, 10);

/**
 * One step of a rolling update, with a quarter of the replicas as surge: waiting Pods become ready, Pods that
 * are not needed any more go, and new ones start. The Deployment's status then reports it.
 */
export function stepRollout(cluster: FakeCluster, deployment: Deployment, owned: readonly Pod[]): void {
  const wanted = Math.min(deployment.spec.replicas ?? 1, MAX_PODS);
  const hash = hashOf(deployment);
  const isCurrent = (pod: Pod): boolean => pod.metadata.labels?.[HASH_LABEL] === hash;
  const running = owned.map((pod) =>
    isReady(pod) ? pod : cluster.patch<Pod>(pod, { status: podStatus(pod, 'running') }),
  );
  const pods = [...running.filter(isCurrent), ...running.filter((pod) => !isCurrent(pod))];
  for (const pod of pods.splice(wanted)) cluster.delete(pod);

  const room = wanted + Math.ceil(wanted / 4) - pods.length;
  const starting = Math.min(wanted - pods.filter(isCurrent).length, room);
  for (let count = 0; count < starting; count++) {
    pods.push(cluster.create<Pod>(newPod(deployment, replicaSetOf(cluster, deployment, hash))));
  }
  reportStatus(cluster, deployment, pods);
}

/** Writes what a Deployment's Pods amount to. The cluster makes no event of a status that has not changed. */
export function reportStatus(cluster: FakeCluster, deployment: Deployment, pods: readonly Pod[]): void {
  const { replicas = 1 } = deployment.spec;
  const hash = hashOf(deployment);
  const ready = pods.filter(isReady).length;
  const updated = pods.filter((pod) => pod.metadata.labels?.[HASH_LABEL] === hash);
  const complete =
    pods.length === replicas && updated.filter((pod) => pod.status?.phase === 'Running').length === replicas;
  const available = ready >= replicas - Math.floor(replicas / 4);
  const conditions = [
    {
      type: 'Available',
      status: available ? 'True' : 'False',
      reason: available ? 'MinimumReplicasAvailable' : 'MinimumReplicasUnavailable',
    },
    {
      type: 'Progressing',
      status: 'True',
      reason: complete ? 'NewReplicaSetAvailable' : 'ReplicaSetUpdated',
    },
    ...(replicas > MAX_PODS ? [OVER_QUOTA] : []),
  ];
  // Kubernetes leaves out a count of zero.
  const status = {
    observedGeneration: deployment.metadata.generation,
    replicas: pods.length || null,
    updatedReplicas: updated.length || null,
    readyReplicas: ready || null,
    availableReplicas: ready || null,
    unavailableReplicas: Math.max(replicas, pods.length) - ready || null,
    conditions,
  };
  cluster.patch(deployment, { status });
}

const OVER_QUOTA = {
  type: 'ReplicaFailure',
  status: 'True',
  reason: 'FailedCreate',
  message: `The demo runs at most ${MAX_PODS} Pods for one Deployment.`,
};

/** The ReplicaSet of a Deployment's template, which is made at its first Pod. It does nothing but own them. */
function replicaSetOf(cluster: FakeCluster, deployment: Deployment, hash: string): Owner {
  const { metadata, spec } = deployment;
  const named = { name: `${metadata.name}-${hash}`, namespace: metadata.namespace };
  const labels = { ...spec.template.metadata?.labels, [HASH_LABEL]: hash };
  return (
    cluster.get<Owner>({ ...REPLICA_SETS, ...named }) ??
    cluster.create<Owner>({
      apiVersion: 'apps/v1',
      kind: 'ReplicaSet',
      metadata: { ...named, labels, ownerReferences: [referenceTo(deployment)] },
      spec: { selector: { matchLabels: labels }, template: { ...spec.template, metadata: { labels } } },
    })
  );
}

function newPod({ spec: { template } }: Deployment, replicaSet: Owner): Manifest {
  const { name, namespace, labels } = replicaSet.metadata;
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { generateName: `${name}-`, namespace, labels, ownerReferences: [referenceTo(replicaSet)] },
    spec: { nodeName: 'node-1', ...template.spec },
    status: podStatus({ spec: template.spec }, 'starting'),
  };
}

function referenceTo({ apiVersion, kind, metadata: { name, uid } }: Owner): object {
  return { apiVersion, kind, name, uid, controller: true };
}
