import type { IncomingMessage } from 'node:http';
import { type KnownKeys, refuseNearMisses } from '../../api/near-miss.js';
import { checkNumbers } from '../../api/options.js';
import { type Scope, holdsSecrets } from '../../api/kubernetes/scope.js';
import type { Identity } from '../shared/identity.js';
import { type LazyUpstream, upstreamFrom } from '../shared/lazy-upstream.js';
import { checkResourceFields, checkTypes, invalidOption } from '../shared/option-checks.js';
import { HOST_KEYS, type HostOptions, checkHostOptions } from '../shared/options.js';
import { refusal } from '../shared/refusal.js';
import type { Upstream } from '../shared/upstream.js';
import { checkSubresources } from './subresources.js';

/** A resource that the proxy forwards. `'*'` stands for any group or any resource, but never for Secrets. */
export interface ProxiedResource {
  /** Leave it out for the core group. */
  readonly group?: string | undefined;
  /** The lowercase plural, such as `configmaps`. */
  readonly resource: string;
}

/**
 * How a proxy is set up. A key that is a slip for an option, such as `resource`, throws at the call. So does
 * `redact`, which only a gateway can do.
 *
 * @typeParam I - What `authenticate` returns.
 * @typeParam R - The request that `authenticate` gets.
 * @typeParam U - The type of `upstream`. Name `LazyUpstream` here for a variable whose `upstream` is a function.
 */
export interface HostProxyOptions<
  I extends Identity = Identity,
  R = IncomingMessage,
  U extends Upstream | LazyUpstream = Upstream,
> extends HostOptions<I, R> {
  /** The cluster, or a function that gives it at the first request. */
  readonly upstream: U;
  /** Where the proxy serves, as the browser writes it, whatever the mount path. `/k8s` by default. */
  readonly path?: string | undefined;
  /**
   * The only resources to forward. By default, all but Secrets, which need `{ resource: 'secrets' }`. An entry with
   * any other field than `group` and `resource` throws.
   */
  readonly resources?: readonly ProxiedResource[] | undefined;
  /**
   * Forwards discovery, `/version` and OpenAPI to anybody signed in, without asking `authorize`. True by default.
   */
  readonly allowDiscovery?: boolean | undefined;
  /** Accepts a POST to a collection, as `createObject` sends it. */
  readonly allowCreate?: boolean | undefined;
  /** Accepts a DELETE of one object with a UID precondition, as `deleteObject` sends it. */
  readonly allowDelete?: boolean | undefined;
  /** Accepts the JSON Patches of `precondition: 'fields'`, as `validateGuardedJsonPatch` checks them. */
  readonly allowJsonPatch?: boolean | undefined;
  /**
   * Answers the SelfSubjectAccessReviews of `canI`, for the signed-in person. The first refusal is the answer:
   *
   * 1. What the proxy would not forward is denied. That is an unlisted resource or subresource, `create` or
   *    `delete` without its option, and any further verb than `get`, `list`, `watch` and `patch`.
   * 2. `authorize` is asked, with empty `paths`. A policy on fields should allow that, as `paths.every(…)` does.
   * 3. The cluster is asked, as `actAs` says. Under `'host'` its reason is dropped, because that names the host's
   *    own account.
   *
   * A review has the origin check of a write, and is not audited. It must have `resourceAttributes` with a `verb`,
   * `version` and `resource`.
   */
  readonly allowSelfReviews?: boolean | undefined;
  /**
   * The subresources to forward. Only these can be listed:
   *
   * - `'pods/log'`, as a `get`. A log counts as a stream, has the limits of a watch, and may run over a WebSocket.
   * - Scale, as a `get` or `patch`: `'deployments.apps/scale'`, or with `*` before the slash for any resource. A
   *   patch follows the usual rules, and may set only `spec.replicas`.
   *
   * An entry stands alone. `resources` need not have its resource, and scale needs no `allowJsonPatch`.
   *
   * `authorize` and `audit` then get a `subresource`. Look at your policy again when you list one: a rule that
   * allows `get` on Pods allows their logs too, unless it checks `subresource`.
   */
  readonly subresources?: readonly string[] | undefined;
  /**
   * The longest that a watch or a log stays open. Five minutes by default.
   *
   * Access is checked only when a stream opens, so this is how long it can outlive a revoked right or session. The
   * library's own watches renew every minute. Keep it above 55,000, or they count each end as a failure.
   */
  readonly maxWatchMs?: number | undefined;
}

/** The options of a proxy for any kind of server and upstream. */
export type AnyProxyOptions<I extends Identity> = HostProxyOptions<I, never, Upstream | LazyUpstream>;

/** The proxy's own options, checked. */
export type ProxySettings = Omit<HostProxyOptions, keyof HostOptions | 'upstream'> & {
  readonly upstream: Upstream;
};

const KEYS: KnownKeys<HostProxyOptions> = {
  ...HOST_KEYS,
  upstream: ['object', 'function'],
  path: 'string',
  resources: 'array',
  allowDiscovery: 'boolean',
  allowCreate: 'boolean',
  allowDelete: 'boolean',
  allowJsonPatch: 'boolean',
  allowSelfReviews: 'boolean',
  subresources: 'array',
  maxWatchMs: 'number',
};

/** Throws for options with which a proxy must not start. */
export function checkProxyOptions<I extends Identity>(options: AnyProxyOptions<I>): ProxySettings {
  refuseNearMisses("the proxy's options", options, KEYS);
  checkHostOptions(options);
  if ('redact' in options && Array.isArray(options.redact)) {
    throw invalidOption(
      'The proxy passes whole objects, and cannot redact. Serve that resource through a gateway.',
    );
  }
  const { path, resources, allowDiscovery, allowCreate, allowDelete, allowJsonPatch, maxWatchMs } = options;
  const { allowSelfReviews, subresources } = options;
  const upstream = upstreamFrom(options.upstream);
  if (!upstream) {
    throw invalidOption('upstream is required, such as upstream: await kubeconfigUpstream({ file }).');
  }
  if (resources !== undefined) checkResources(resources);
  if (subresources !== undefined) checkSubresources(subresources);
  const switches = { allowDiscovery, allowCreate, allowDelete, allowJsonPatch, allowSelfReviews };
  checkTypes(switches, 'boolean');
  checkNumbers({ maxWatchMs }, 1000);
  return { upstream, path, resources, subresources, maxWatchMs, ...switches };
}

function checkResources(resources: readonly ProxiedResource[]): void {
  // The gateway's list fits this type, but here its redactions would not apply.
  checkResourceFields(resources, ['group', 'resource']);
  if (resources.every(({ group, resource }) => isListable(resource) && (!group || isListable(group)))) return;
  throw invalidOption(
    "resources must list lowercase plurals, and groups without a version, such as [{ group: 'apps', resource: 'deployments' }].",
  );
}

function isListable(name: unknown): boolean {
  return typeof name === 'string' && /^(\*|[a-z\d.-]+)$/.test(name);
}

/** Throws a refusal unless the proxy forwards this resource. */
export function checkListed(
  scope: Scope,
  resources: readonly ProxiedResource[] = [{ group: '*', resource: '*' }],
): void {
  if (holdsSecrets(scope)) {
    if (resources.some(holdsSecrets)) return;
    throw refusal(403, "The host does not forward Secrets, unless the proxy's resources list them.");
  }
  const matches = ({ group = '', resource }: ProxiedResource): boolean =>
    ['*', scope.group ?? ''].includes(group) && ['*', scope.resource].includes(resource);
  if (!resources.some(matches)) throw refusal(403, `The host does not forward ${scope.resource}.`);
}
