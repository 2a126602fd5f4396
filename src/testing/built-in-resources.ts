type Trait = 'cluster' | 'status' | 'scale' | 'generation' | 'returns-deleted';

const WORKLOAD: readonly Trait[] = ['status', 'generation'];

/** The resources that are served without being declared, by API version and plural. */
export const BUILT_IN: Record<string, Record<string, readonly [kind: string, ...traits: Trait[]]>> = {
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

/** What a field selector may name on each, beside the name and namespace. */
export const SELECTABLE: Record<string, readonly string[]> = {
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
