import { KrmError } from '../api/error.js';
import { checkScope } from '../api/kubernetes/scope.js';
import { refuseNearMisses } from '../api/near-miss.js';

/** What a resource of an extension server may lack. `listResourceVersion` is the version of a whole list. */
export type ResourceFeature = 'watch' | 'uid' | 'resourceVersion' | 'listResourceVersion';

const FEATURES: readonly ResourceFeature[] = ['watch', 'uid', 'resourceVersion', 'listResourceVersion'];

/** A resource for the fake to serve, as a CustomResourceDefinition would declare it. */
export interface ResourceDefinition {
  readonly group?: string | undefined;
  readonly version: string;
  /** The lowercase plural. */
  readonly resource: string;
  readonly kind: string;
  /** Default `true`. */
  readonly namespaced?: boolean | undefined;
  /** Whether `status` is written only through the status subresource. Default `false`. */
  readonly statusSubresource?: boolean | undefined;
  /** Whether it has the scale subresource, on `spec.replicas` and `status.replicas`. Default `false`. */
  readonly scaleSubresource?: boolean | undefined;
  /** What a field selector may name beside the name and namespace, such as `spec.colour`. */
  readonly selectableFields?: readonly string[] | undefined;
  /**
   * What clients do not get. Without `watch`, a watch is a 405. Without `uid` or `resourceVersion`, so is a write.
   *
   * @example
   * ```ts
   * import { fakeCluster } from 'krm-rx/testing';
   *
   * const metrics = { group: 'metrics.k8s.io', version: 'v1beta1', resource: 'pods', kind: 'PodMetrics' };
   * fakeCluster({
   *   resources: [{ ...metrics, lacks: ['watch', 'uid', 'resourceVersion', 'listResourceVersion'] }],
   * });
   * ```
   */
  readonly lacks?: readonly ResourceFeature[] | undefined;
}

/** A definition with its defaults filled in. */
export interface ResourceType {
  readonly group: string;
  readonly version: string;
  readonly apiVersion: string;
  readonly resource: string;
  readonly kind: string;
  readonly namespaced: boolean;
  readonly statusSubresource: boolean;
  readonly scaleSubresource: boolean;
  readonly selectableFields: readonly string[];
  readonly lacks: readonly ResourceFeature[];
  readonly custom: boolean;
  readonly generation: boolean;
  /** A DELETE answers with the object, not with a Status. */
  readonly returnsDeleted: boolean;
}

type Trait = 'cluster' | 'status' | 'scale' | 'generation' | 'returns-deleted';

const WORKLOAD: readonly Trait[] = ['status', 'generation'];

const BUILT_IN: Record<string, Record<string, readonly [kind: string, ...traits: Trait[]]>> = {
  v1: {
    configmaps: ['ConfigMap'],
    endpoints: ['Endpoints'],
    events: ['Event'],
    limitranges: ['LimitRange'],
    namespaces: ['Namespace', 'cluster', 'status', 'returns-deleted'],
    nodes: ['Node', 'cluster', 'status'],
    persistentvolumeclaims: ['PersistentVolumeClaim', 'status', 'returns-deleted'],
    persistentvolumes: ['PersistentVolume', 'cluster', 'status', 'returns-deleted'],
    pods: ['Pod', ...WORKLOAD, 'returns-deleted'],
    resourcequotas: ['ResourceQuota', 'status', 'returns-deleted'],
    secrets: ['Secret'],
    serviceaccounts: ['ServiceAccount', 'returns-deleted'],
    services: ['Service', 'status', 'returns-deleted'],
  },
  'apps/v1': {
    daemonsets: ['DaemonSet', ...WORKLOAD],
    deployments: ['Deployment', ...WORKLOAD, 'scale'],
    replicasets: ['ReplicaSet', ...WORKLOAD, 'scale'],
    statefulsets: ['StatefulSet', ...WORKLOAD, 'scale'],
  },
  'autoscaling/v2': { horizontalpodautoscalers: ['HorizontalPodAutoscaler', 'status'] },
  'batch/v1': { cronjobs: ['CronJob', ...WORKLOAD], jobs: ['Job', ...WORKLOAD] },
  'coordination.k8s.io/v1': { leases: ['Lease'] },
  'discovery.k8s.io/v1': { endpointslices: ['EndpointSlice', 'generation'] },
  'networking.k8s.io/v1': {
    ingresses: ['Ingress', ...WORKLOAD],
    networkpolicies: ['NetworkPolicy', 'generation'],
  },
  'policy/v1': { poddisruptionbudgets: ['PodDisruptionBudget', ...WORKLOAD] },
  'rbac.authorization.k8s.io/v1': {
    clusterrolebindings: ['ClusterRoleBinding', 'cluster'],
    clusterroles: ['ClusterRole', 'cluster'],
    rolebindings: ['RoleBinding'],
    roles: ['Role'],
  },
  'storage.k8s.io/v1': { storageclasses: ['StorageClass', 'cluster', 'returns-deleted'] },
};

const SELECTABLE: Record<string, readonly string[]> = {
  events: [
    ...['apiVersion', 'kind', 'name', 'namespace', 'uid'].map((field) => `involvedObject.${field}`),
    'reason',
    'type',
  ],
  namespaces: ['status.phase'],
  pods: ['spec.nodeName', 'spec.restartPolicy', 'spec.serviceAccountName', 'status.phase', 'status.podIP'],
  secrets: ['type'],
  services: ['spec.clusterIP', 'spec.type'],
};

/** The built-in resources, followed by the given ones. */
export function resourceTypes(definitions: readonly ResourceDefinition[]): ResourceType[] {
  const types = Object.entries(BUILT_IN).flatMap(([apiVersion, resources]) =>
    Object.entries(resources).map(([resource, [kind, ...traits]]): ResourceType => {
      const [version = '', group = ''] = apiVersion.split('/').reverse();
      return {
        group,
        version,
        apiVersion,
        resource,
        kind,
        custom: false,
        namespaced: !traits.includes('cluster'),
        statusSubresource: traits.includes('status'),
        scaleSubresource: traits.includes('scale'),
        generation: traits.includes('generation'),
        returnsDeleted: traits.includes('returns-deleted'),
        selectableFields: SELECTABLE[resource] ?? [],
        lacks: [],
      };
    }),
  );
  for (const definition of definitions) {
    const type = customType(definition);
    if (findType(types, type)) {
      throw new KrmError('INVALID_ARGUMENT', `${type.resource} of ${type.apiVersion} is defined already.`);
    }
    types.push(type);
  }
  return types;
}

/** The type at a group, version and resource. */
export function findType(
  types: readonly ResourceType[],
  { group = '', version, resource }: Pick<ResourceDefinition, 'group' | 'version' | 'resource'>,
): ResourceType | undefined {
  return types.find((type) => type.resource === resource && type.group === group && type.version === version);
}

/** The subresources that a type serves, with their verbs. */
export function subresourcesOf(type: Partial<ResourceType>): Record<string, readonly string[]> {
  const writable = ['get', 'patch', 'update'];
  return {
    ...(type.kind === 'Pod' && !type.custom && { log: ['get'] }),
    ...(type.scaleSubresource && { scale: writable }),
    ...(type.statusSubresource && { status: writable }),
  };
}

/** The verbs that a type serves, in the order of discovery. */
export function verbsOf({ lacks }: Pick<ResourceType, 'lacks'>): string[] {
  const readOnly = lacks.includes('uid') || lacks.includes('resourceVersion');
  const verbs = readOnly ? ['get', 'list'] : ['create', 'delete', 'get', 'list', 'patch', 'update'];
  return lacks.includes('watch') ? verbs : [...verbs, 'watch'];
}

function customType(definition: ResourceDefinition): ResourceType {
  refuseNearMisses("a resource's definition", definition, {
    group: 'string',
    version: 'string',
    resource: 'string',
    kind: 'string',
    namespaced: 'boolean',
    statusSubresource: 'boolean',
    scaleSubresource: 'boolean',
    selectableFields: 'array',
    lacks: 'array',
  });
  const { group = '', version, resource, kind, namespaced = true, statusSubresource = false } = definition;
  checkScope({ group, version, resource });
  if (typeof kind !== 'string' || !kind) {
    throw new KrmError('INVALID_ARGUMENT', `The definition of ${resource} needs a kind, such as "Widget".`);
  }
  const lacks = [definition.lacks ?? []].flat();
  if (!lacks.every((feature) => FEATURES.includes(feature))) {
    throw new KrmError('INVALID_ARGUMENT', `What ${resource} lacks must be among ${FEATURES.join(', ')}.`);
  }
  return {
    group,
    version,
    resource,
    kind,
    namespaced,
    statusSubresource,
    scaleSubresource: definition.scaleSubresource ?? false,
    apiVersion: group ? `${group}/${version}` : version,
    selectableFields: definition.selectableFields ?? [],
    lacks,
    custom: true,
    generation: true,
    returnsDeleted: false,
  };
}
