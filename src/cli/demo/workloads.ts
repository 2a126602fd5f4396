import { asyncScheduler } from 'rxjs';
import type { KrmObject, ObjectMeta } from '../../api/kubernetes/object.js';
import type { DeepReadonly } from '../../json/value.js';

/** What the demo reads of a container. */
interface Container {
  name: string;
  image: string;
}

/** What the demo reads of a Pod. */
export type Pod = DeepReadonly<{
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  spec: { containers: Container[] };
  status?: {
    phase?: string;
    containerStatuses?: { ready: boolean; restartCount: number; lastState?: object }[];
  };
}>;

/** What the demo reads of a Deployment. */
export type Deployment = DeepReadonly<
  Pick<KrmObject, 'apiVersion' | 'kind' | 'metadata'> & {
    spec: {
      replicas?: number;
      template: { metadata?: { labels?: Record<string, string> }; spec: { containers: Container[] } };
    };
  }
>;

export const PODS = { version: 'v1', resource: 'pods' };
export const DEPLOYMENTS = { group: 'apps', version: 'v1', resource: 'deployments' };
export const REPLICA_SETS = { group: 'apps', version: 'v1', resource: 'replicasets' };

/** The UID of an object's owner of one kind. */
export function ownerOf({ metadata }: Pick<Pod, 'metadata'>, kind: string): string | undefined {
  return metadata.ownerReferences?.find((owner) => owner.kind === kind)?.uid;
}

/** True when every container of a Pod is ready. */
export function isReady({ status }: Pod): boolean {
  return status?.containerStatuses?.every(({ ready }) => ready) ?? false;
}

/** The status of a Pod that starts, runs, or has crashed once more. */
export function podStatus(pod: Pick<Pod, 'spec' | 'status'>, to: 'starting' | 'running' | 'crashed'): object {
  const ready = to === 'running';
  const before = pod.status?.containerStatuses?.[0];
  // As on a node, a crash is counted when the container starts again.
  const restartCount = (before?.restartCount ?? 0) + (ready && before?.lastState && !before.ready ? 1 : 0);
  const lastState = to === 'crashed' ? { terminated: { exitCode: 1, reason: 'Error' } } : before?.lastState;
  const now = new Date(asyncScheduler.now()).toISOString().replace(/\.\d+Z$/, 'Z');
  const state = ready
    ? { running: { startedAt: now } }
    : { waiting: { reason: to === 'crashed' ? 'CrashLoopBackOff' : 'ContainerCreating' } };
  return {
    phase: to === 'starting' ? 'Pending' : 'Running',
    conditions: [{ type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime: now }],
    containerStatuses: pod.spec.containers.map(({ name, image }) => ({
      name,
      image,
      ready,
      restartCount,
      state,
      ...(lastState && { lastState }),
    })),
  };
}
