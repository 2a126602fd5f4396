import { type KnownKeys, refuseNearMisses } from '../api/near-miss.js';
import { checkNumbers } from '../api/options.js';
import type { AdmissionHook, AuthorizationHook } from './hooks.js';
import type { Latency } from './network.js';
import type { Manifest } from './other-writer.js';
import type { ResourceDefinition } from './resource-types.js';
import { type StreamingListSupport, checkStreamingListSupport } from './server/streaming-list.js';

/**
 * Options of a fake cluster. A key that is a slip for a known one, such as `latencyMS`, throws. So does one in a
 * resource or a fault.
 */
export interface FakeClusterOptions {
  /** What it holds at the start. An object that has a UID keeps it. */
  readonly objects?: readonly Manifest[] | undefined;
  /** Namespaces that exist beside `default` and those of `objects`. A POST to any other is a 404. */
  readonly namespaces?: readonly string[] | undefined;
  /**
   * More resources to serve, which behave as custom resources. These need no declaration:
   *
   * - `v1`: configmaps, endpoints, events, limitranges, namespaces, nodes, persistentvolumeclaims,
   *   persistentvolumes, pods, resourcequotas, secrets, serviceaccounts, services
   * - `apps/v1`: daemonsets, deployments, replicasets, statefulsets. All but the first have the scale subresource.
   * - `batch/v1`: cronjobs, jobs
   * - `networking.k8s.io/v1`: ingresses, networkpolicies
   * - `rbac.authorization.k8s.io/v1`: clusterrolebindings, clusterroles, rolebindings, roles
   * - In their own groups: horizontalpodautoscalers (`v2`), endpointslices, leases, poddisruptionbudgets,
   *   storageclasses
   */
  readonly resources?: readonly ResourceDefinition[] | undefined;
  /**
   * The time of a round trip. Half passes before the server acts, and half before an answer or event arrives.
   *
   * With the default of 0, the transport is synchronous. A new store is `live` when its constructor returns, and
   * `save()` has settled when it returns.
   */
  readonly latencyMs?: Latency | undefined;
  /** Sees each write that a client sends. By default all are admitted unchanged. */
  readonly admit?: AdmissionHook | undefined;
  /** By default everything is allowed. */
  readonly authorize?: AuthorizationHook | undefined;
  /** What a streaming list gets. Default `refused`. */
  readonly streamingLists?: StreamingListSupport | undefined;
  /** How many changes of each resource a watch can resume across. Default 5,000. */
  readonly historyLimit?: number | undefined;
  /** How many requests the log keeps. Default 1,000. */
  readonly requestLimit?: number | undefined;
}

const KEYS: KnownKeys<FakeClusterOptions> = {
  objects: 'array',
  namespaces: 'array',
  resources: 'array',
  latencyMs: ['number', 'function'],
  admit: 'function',
  authorize: 'function',
  streamingLists: 'string',
  historyLimit: 'number',
  requestLimit: 'number',
};

/** Throws for options with which a fake cluster must not start. */
export function checkClusterOptions(options: FakeClusterOptions): void {
  refuseNearMisses('the options of the fake cluster', options, KEYS);
  const { historyLimit, requestLimit, streamingLists } = options;
  checkNumbers({ historyLimit, requestLimit }, 1);
  if (streamingLists !== undefined) checkStreamingListSupport(streamingLists);
}
