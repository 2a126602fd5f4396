import { KrmError } from '../../api/error.js';
import { checkNumbers } from '../../api/options.js';
import { type Scope, holdsSecrets } from '../../api/scope.js';
import type { Identity } from '../shared/identity.js';
import type { HostOptions } from '../shared/options.js';
import { refusal } from '../shared/refusal.js';
import type { Upstream } from '../shared/upstream.js';

/** A resource that the proxy forwards. `'*'` stands for any group or any resource, but never for Secrets. */
export interface ProxiedResource {
  /** Leave it out for the core group. */
  readonly group?: string | undefined;
  readonly resource: string;
}

/** How `createHostProxy` is set up. */
export interface HostProxyOptions<I extends Identity = Identity> extends HostOptions<I> {
  readonly upstream: Upstream;
  /** Where the proxy serves, as the browser writes it. `/k8s` by default. */
  readonly path?: string | undefined;
  /** The only resources to forward. By default, all but Secrets. */
  readonly resources?: readonly ProxiedResource[] | undefined;
  /** Forwards discovery and OpenAPI to anybody signed in, without asking `authorize`. True by default. */
  readonly allowDiscovery?: boolean | undefined;
  readonly allowCreate?: boolean | undefined;
  readonly allowDelete?: boolean | undefined;
  /** Accepts the JSON Patches of `precondition: 'fields'`, as `validateGuardedJsonPatch` checks them. */
  readonly allowJsonPatch?: boolean | undefined;
  /** The longest that a watch stays open, and so outlives revoked access. Five minutes by default. */
  readonly maxWatchMs?: number | undefined;
}

/** Throws for the proxy's own options. The shared ones are the guard's to check. */
export function checkProxyOptions<I extends Identity>(options: HostProxyOptions<I>): void {
  if ((options.upstream as Partial<Upstream> | undefined)?.kind !== 'Upstream') {
    throw new KrmError(
      'INVALID_ARGUMENT',
      'upstream is required, such as `await kubeconfigUpstream({ file })`.',
    );
  }
  const resources: unknown = options.resources ?? [];
  const isEntry = (entry?: Partial<ProxiedResource> | null): boolean =>
    /^(\*|[a-z\d.-]+)$/.test(entry?.resource ?? '');
  if (!Array.isArray(resources) || !resources.every(isEntry)) {
    const message =
      "resources must list lowercase plurals, such as [{ group: 'apps', resource: 'deployments' }].";
    throw new KrmError('INVALID_ARGUMENT', message);
  }
  checkNumbers({ maxWatchMs: options.maxWatchMs }, 1000);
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
