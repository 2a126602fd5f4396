import { checkNumbers } from '../../api/options.js';
import { type Scope, holdsSecrets } from '../../api/kubernetes/scope.js';
import type { Identity } from '../shared/identity.js';
import { checkResourceFields, checkTypes, invalidOption } from '../shared/option-checks.js';
import type { HostOptions } from '../shared/options.js';
import { refusal } from '../shared/refusal.js';
import { type Upstream, isUpstream } from '../shared/upstream.js';

/** A resource that the proxy forwards. `'*'` stands for any group or any resource, but never for Secrets. */
export interface ProxiedResource {
  /** Leave it out for the core group. */
  readonly group?: string | undefined;
  /** The lowercase plural, such as `configmaps`. */
  readonly resource: string;
}

/** How `createHostProxy` is set up. */
export interface HostProxyOptions<I extends Identity = Identity> extends HostOptions<I> {
  /** The cluster. */
  readonly upstream: Upstream;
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
  /** The longest that a watch stays open, and so outlives revoked access. Five minutes by default. */
  readonly maxWatchMs?: number | undefined;
}

/** Throws for the proxy's own options. The shared ones are the guard's to check. */
export function checkProxyOptions<I extends Identity>(options: HostProxyOptions<I>): void {
  const { upstream, resources = [], allowDiscovery, allowCreate, allowDelete, allowJsonPatch } = options;
  if (!isUpstream(upstream)) {
    throw invalidOption('upstream is required, such as upstream: await kubeconfigUpstream({ file }).');
  }
  // The gateway's list fits this type, but here its redactions would not apply.
  checkResourceFields(resources, ['group', 'resource']);
  if (!resources.every(({ group, resource }) => isListable(resource) && (!group || isListable(group)))) {
    throw invalidOption(
      "resources must list lowercase plurals, and groups without a version, such as [{ group: 'apps', resource: 'deployments' }].",
    );
  }
  checkTypes({ allowDiscovery, allowCreate, allowDelete, allowJsonPatch }, 'boolean');
  checkNumbers({ maxWatchMs: options.maxWatchMs }, 1000);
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
