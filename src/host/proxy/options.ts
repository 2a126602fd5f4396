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
 * How a proxy is set up. `R` is the request that `authenticate` gets. `U` is the type of `upstream`: the factories
 * take either, and a variable whose `upstream` is a function names `LazyUpstream` there.
 */
export interface HostProxyOptions<
  I extends Identity = Identity,
  R = IncomingMessage,
  U extends Upstream | LazyUpstream = Upstream,
> extends HostOptions<I, R> {
  /** The cluster, or a function that gives it at the first request. */
  readonly upstream: U;
  /** Where the proxy serves, as the browser writes it. `/k8s` by default. */
  readonly path?: string | undefined;
  /** The only resources to forward. By default, all but Secrets. */
  readonly resources?: readonly ProxiedResource[] | undefined;
  /** Forwards discovery and OpenAPI to anybody signed in, without asking `authorize`. True by default. */
  readonly allowDiscovery?: boolean | undefined;
  /** Accepts a POST to a collection, as `createObject` sends it. */
  readonly allowCreate?: boolean | undefined;
  /** Accepts a DELETE of one object with a UID precondition, as `deleteObject` sends it. */
  readonly allowDelete?: boolean | undefined;
  /** Accepts the JSON Patches of `precondition: 'fields'`, as `validateGuardedJsonPatch` checks them. */
  readonly allowJsonPatch?: boolean | undefined;
  /** Answers `canI`, for the signed-in person and within this proxy's own rules. */
  readonly allowSelfReviews?: boolean | undefined;
  /**
   * The subresources to forward, whatever `resources` says: `'pods/log'`, and scale as in `'deployments.apps/scale'`
   * or with `*` for any resource. `authorize` then sees them as a `get` or `patch` with a `subresource`.
   */
  readonly subresources?: readonly string[] | undefined;
  /** The longest that a watch or a log stays open, and so outlives revoked access. Five minutes by default. */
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
