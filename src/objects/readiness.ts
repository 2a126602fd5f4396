import { KrmError } from '../api/error.js';
import type { Resource } from '../api/kubernetes/object.js';
import { listAt, readPath } from '../json/path.js';
import { member, textOf } from '../json/value.js';

/**
 * A predicate for an object whose `status.conditions` has this type with this status. A condition that was written
 * for an earlier generation does not count, by its own `observedGeneration` or else by that of the status. As in
 * `kubectl wait`, case is ignored.
 *
 * @example
 * ```ts
 * import { type KrmObject, type LiveResourceStore, conditionIs, waitFor } from 'krm-rx';
 *
 * declare const jobs: LiveResourceStore, deployments: LiveResourceStore;
 * declare const job: KrmObject;
 *
 * waitFor(jobs, job, conditionIs('Complete')).subscribe(({ type }) => console.log(type));
 *
 * // The Deployments that have run into their progress deadline.
 * const stuck = deployments.snapshot.objects.filter(conditionIs('Progressing', 'False'));
 * ```
 */
export function conditionIs(
  type: string,
  status: 'True' | 'False' | 'Unknown' = 'True',
): (object: Resource) => boolean {
  if (typeof type !== 'string' || !type || typeof status !== 'string') {
    throw new KrmError('INVALID_ARGUMENT', "conditionIs() needs text, as in conditionIs('Ready', 'False').");
  }
  const says = (condition: unknown, key: string, wanted: string): boolean =>
    textOf(condition, key).toLowerCase() === wanted.toLowerCase();
  return (object) => {
    const condition = listAt(object, ['status', 'conditions']).find((each) => says(each, 'type', type));
    const observed =
      member(condition, 'observedGeneration') ?? readPath(object, ['status', 'observedGeneration']);
    return says(condition, 'status', status) && !isBehind(object, observed);
  };
}

/**
 * True when the controller has seen the latest spec of a Deployment, StatefulSet or DaemonSet, and all its Pods are
 * up to date and available. Of a StatefulSet with a partition, only the Pods above it need be up to date. It throws
 * for another kind, for which `conditionIs` serves.
 *
 * @example
 * ```ts
 * import { type LiveResourceStore, rolledOut } from 'krm-rx';
 *
 * declare const deployments: LiveResourceStore;
 *
 * const busy = deployments.snapshot.objects.filter((deployment) => !rolledOut(deployment));
 * ```
 */
export function rolledOut(object: Resource): boolean {
  // Kubernetes leaves out a count of 0.
  const count = (field: string): number => Number(readPath(object, ['status', field]) ?? 0);
  const wanted = Number(readPath(object, ['spec', 'replicas']) ?? 1);
  const observed = !isBehind(object, count('observedGeneration'));
  switch (member(object, 'kind')) {
    case 'Deployment':
      return (
        observed && ['replicas', 'updatedReplicas', 'availableReplicas'].every((f) => count(f) === wanted)
      );
    case 'StatefulSet': {
      const partition = Number(
        readPath(object, ['spec', 'updateStrategy', 'rollingUpdate', 'partition']) ?? 0,
      );
      const running = count('replicas') === wanted && count('availableReplicas') === wanted;
      return observed && running && count('updatedReplicas') >= wanted - partition;
    }
    case 'DaemonSet': {
      const nodes = count('desiredNumberScheduled');
      return observed && count('updatedNumberScheduled') >= nodes && count('numberAvailable') >= nodes;
    }
    default:
      throw new KrmError(
        'INVALID_ARGUMENT',
        'rolledOut() takes a Deployment, a StatefulSet or a DaemonSet. For other kinds, use conditionIs().',
      );
  }
}

/** False where either generation is absent. Some controllers write the observed one as text. */
function isBehind(object: Resource, observed: unknown): boolean {
  return Number(observed ?? NaN) < Number(readPath(object, ['metadata', 'generation']));
}
