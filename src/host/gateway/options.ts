import type { IncomingMessage } from 'node:http';
import type { Projection } from '../../api/gateway-protocol.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import { type KnownKeys, refuseNearMisses } from '../../api/near-miss.js';
import type { Identity } from '../shared/identity.js';
import type { LazyUpstream } from '../shared/lazy-upstream.js';
import { invalidOption } from '../shared/option-checks.js';
import { HOST_KEYS, type HostOptions } from '../shared/options.js';
import type { Upstream } from '../shared/upstream.js';
import type { GatewayEvent } from './diagnostics.js';

/** A resource that the gateway serves, and how widely. */
export interface GatewayResource {
  /** Leave it out for the core group. */
  readonly group?: string | undefined;
  /** The only version served. By default, any. */
  readonly version?: string | undefined;
  /** The lowercase plural, such as `secrets`. */
  readonly resource: string;
  /** Says that the resource has no namespaces, so a request names none. */
  readonly clusterScoped?: boolean | undefined;
  /** Lets a request leave out the namespace, and so watch all of them. */
  readonly allNamespaces?: boolean | undefined;
  /** Lets a request carry a label selector. */
  readonly labelSelectors?: boolean | undefined;
  /** JSON Pointers to withhold under every projection. A `*` stands for every key or index. */
  readonly redact?: readonly string[] | undefined;
  /** Lets a save replace or remove a withheld key of a Secret's `data`. It is for `secrets` only, and needs `editing`. */
  readonly writeOnly?: boolean | undefined;
}

/** Picks the view for one person and scope. */
export type PickProjection<I extends Identity = Identity> = (request: {
  readonly identity: I;
  readonly scope: Scope;
  readonly target: string;
}) => Projection | Promise<Projection>;

/**
 * Options of a gateway. `R` is the request that `authenticate` gets. `U` is the type of `upstream` and of each target:
 * the factories take either, and a variable that holds a function there names `LazyUpstream`.
 */
export interface GatewayOptions<
  I extends Identity = Identity,
  R = IncomingMessage,
  U extends Upstream | LazyUpstream = Upstream,
> extends HostOptions<I, R> {
  /** The cluster for requests that name no target, or a function that gives it at the first of them. */
  readonly upstream?: U | undefined;
  /** Clusters by the name that a request gives as its `target`. */
  readonly targets?: Readonly<Record<string, U>> | undefined;
  /** What may be asked for. `'any'` allows every resource, namespace and selector. */
  readonly resources: readonly GatewayResource[] | 'any';
  /** The view, or a function that picks it. Default `krm-full/v1`. */
  readonly projection?: Projection | PickProjection<I> | undefined;
  /** Serves equal scopes from one watch under the host's identity, and reviews each subscriber's access. */
  readonly sharedWatches?: boolean | undefined;
  /** Serves projected reads and saves at `<path>/object`. */
  readonly editing?: boolean | undefined;
  /** Where the gateway is served, as the browser writes it. Default `/resource-stream/v1`. */
  readonly path?: string | undefined;
  /** How often an open stream's sign-in and access are checked again. Default 60,000. */
  readonly recheckMs?: number | undefined;
  /** How long streams stay open while their upstream watch is recovering. Default 10,000. */
  readonly upstreamGraceMs?: number | undefined;
  /** How long a subscriber that has fallen behind may go without catching up. Default 120,000. */
  readonly maxStallMs?: number | undefined;
  /** Told what the gateway does, for metrics and diagnostics. */
  readonly onEvent?: ((event: GatewayEvent) => unknown) | undefined;
  /** @internal The host's identity is the one user's own, so the upstream watch is itself the access check. */
  readonly singleUser?: boolean | undefined;
  /** @internal `writeOnly` for the Secrets of `resources: 'any'`, which has no entry to put it in. */
  readonly writeOnlySecrets?: boolean | undefined;
}

/** The options of a gateway for any kind of server and upstream. */
export type AnyGatewayOptions<I extends Identity = Identity> = GatewayOptions<
  I,
  never,
  Upstream | LazyUpstream
>;

const KEYS: KnownKeys<GatewayOptions> = {
  ...HOST_KEYS,
  upstream: ['object', 'function'],
  targets: 'object',
  resources: ['array', 'string'],
  projection: ['string', 'function'],
  sharedWatches: 'boolean',
  editing: 'boolean',
  path: 'string',
  recheckMs: 'number',
  upstreamGraceMs: 'number',
  maxStallMs: 'number',
  onEvent: 'function',
  singleUser: 'boolean',
  writeOnlySecrets: 'boolean',
};

/** Throws for a key that is misspelt or misplaced, since what it was meant to withhold would be served. */
export function checkGatewayKeys<I extends Identity>(options: AnyGatewayOptions<I>): void {
  refuseNearMisses("the gateway's options", options, KEYS);
  if ((options as { writeOnly?: unknown } | undefined)?.writeOnly === true) {
    throw invalidOption(
      "writeOnly belongs in an entry of resources: [{ resource: 'secrets', writeOnly: true }].",
    );
  }
  if ((options as { redact?: unknown } | undefined)?.redact === undefined) return;
  throw invalidOption(
    "redact belongs in an entry of resources, such as [{ resource: 'configmaps', redact: ['/data/key'] }].",
  );
}
