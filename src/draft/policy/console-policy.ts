import { member } from '../../json/value.js';
import { withKeyedLists } from '../lists/keyed-lists.js';
import type { EditPolicy, ListKeys } from './policy.js';

/** Item keys by the way to their list, in which `*` stands for any item. */
type KeyTable = Readonly<Record<string, readonly string[]>>;

const CONTAINER: KeyTable = {
  env: ['name'],
  ports: ['containerPort', 'protocol'],
  volumeMounts: ['mountPath'],
  volumeDevices: ['devicePath'],
  'resources/claims': ['name'],
};

const POD_SPEC: KeyTable = {
  containers: ['name'],
  initContainers: ['name'],
  ephemeralContainers: ['name'],
  volumes: ['name'],
  imagePullSecrets: ['name'],
  hostAliases: ['ip'],
  topologySpreadConstraints: ['topologyKey', 'whenUnsatisfiable'],
  schedulingGates: ['name'],
  resourceClaims: ['name'],
  'resources/claims': ['name'],
};

const WEBHOOKS: KeyTable = { webhooks: ['name'], 'webhooks/*/matchConditions': ['name'] };

/** Where each kind of workload holds a Pod's spec. */
const POD_SPEC_AT = {
  'v1 Pod': 'spec/',
  'v1 PodTemplate': 'template/spec/',
  'v1 ReplicationController': 'spec/template/spec/',
  'apps/v1 Deployment': 'spec/template/spec/',
  'apps/v1 StatefulSet': 'spec/template/spec/',
  'apps/v1 DaemonSet': 'spec/template/spec/',
  'apps/v1 ReplicaSet': 'spec/template/spec/',
  'batch/v1 Job': 'spec/template/spec/',
  'batch/v1 CronJob': 'spec/jobTemplate/spec/template/spec/',
};

const OTHER_KINDS: Readonly<Record<string, KeyTable>> = {
  'v1 Service': { 'spec/ports': ['port', 'protocol'] },
  'v1 ServiceAccount': { secrets: ['name'] },
  'admissionregistration.k8s.io/v1 MutatingWebhookConfiguration': WEBHOOKS,
  'admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration': WEBHOOKS,
};

/**
 * Everything is editable except `status` and the metadata beyond labels and annotations. That includes a Role's
 * `rules`, a binding's `subjects` and a ConfigMap's `binaryData`.
 *
 * These lists are merged by key. A test on a real cluster compares them with the server's OpenAPI.
 *
 * - In a Pod's spec: the three container lists, `volumes`, `imagePullSecrets`, `schedulingGates`, `resourceClaims`
 *   and `resources.claims` by `name`; `hostAliases` by `ip`; `topologySpreadConstraints` by `topologyKey` and
 *   `whenUnsatisfiable`.
 * - In a container: `env` and `resources.claims` by `name`; `ports` by `containerPort` and `protocol`;
 *   `volumeMounts` by `mountPath`; `volumeDevices` by `devicePath`.
 * - In a Service: `spec.ports` by `port` and `protocol`.
 * - In a ServiceAccount: `secrets` by `name`.
 * - In a webhook configuration: `webhooks`, and their `matchConditions`, by `name`.
 *
 * It finds the Pod's spec in Pods, PodTemplates, ReplicationControllers, Deployments, StatefulSets, DaemonSets,
 * ReplicaSets, Jobs and CronJobs. Give a new port its `protocol`: while an item lacks a key, its list is one value.
 *
 * @example
 * ```ts
 * import { type LiveResourceStore, conditionalEditors, consolePolicy } from 'krm-rx';
 *
 * declare const deployments: LiveResourceStore;
 *
 * const editors = conditionalEditors(deployments, { policy: consolePolicy });
 * ```
 */
export const consolePolicy: EditPolicy = /* @__PURE__ */ withKeyedLists(
  {
    isEditable: ([root, field]) =>
      root === 'metadata' ? field === 'labels' || field === 'annotations' : root !== 'status',
  },
  builtInKeys,
);

function builtInKeys(...[path, { apiVersion, kind }]: Parameters<ListKeys>): ReturnType<ListKeys> {
  const type = `${apiVersion} ${kind}`;
  const way = path.map((segment) => (typeof segment === 'string' ? segment : '*')).join('/');
  const podSpec = member(POD_SPEC_AT, type) as string | undefined;
  if (podSpec === undefined) return keysIn(member(OTHER_KINDS, type), way);
  if (!way.startsWith(podSpec)) return undefined;
  const inPod = way.slice(podSpec.length);
  const inContainer = /^(?:c|initC|ephemeralC)ontainers\/\*\/(.*)/s.exec(inPod)?.[1];
  return inContainer === undefined ? keysIn(POD_SPEC, inPod) : keysIn(CONTAINER, inContainer);
}

function keysIn(table: unknown, way: string): readonly string[] | undefined {
  return member(table, way) as readonly string[] | undefined;
}
