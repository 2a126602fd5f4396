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

/**
 * A resource that the gateway serves. It is served one namespace at a time and without selectors, unless the entry
 * says otherwise. An unknown field throws.
 */
export interface GatewayResource {
  /** Leave it out for the core group. */
  readonly group?: string | undefined;
  /** The only version served. By default, any. Set it when the `redact` paths differ between versions. */
  readonly version?: string | undefined;
  /** The lowercase plural, such as `secrets`. */
  readonly resource: string;
  /** Says that the resource has no namespaces, so a request names none. */
  readonly clusterScoped?: boolean | undefined;
  /** Lets a request leave out the namespace, and so watch all of them. */
  readonly allNamespaces?: boolean | undefined;
  /** Lets a request carry a label selector. Reads and saves are then held to it as well. */
  readonly labelSelectors?: boolean | undefined;
  /**
   * JSON Pointers to withhold under every projection. A `*` stands for every key or index, and never for part of one.
   * A slash in a key is written `~1`. A pointer that ends at a list item withholds the whole list. One that matches
   * no field withholds nothing, and only some such slips throw.
   */
  readonly redact?: readonly string[] | undefined;
  /**
   * Lets a save replace or remove a withheld key of a Secret. It needs `editing`. A person needs `patch` beside
   * `get`, `list` and `watch`. `authorize` sees which keys are written, under `data` or `stringData`.
   *
   * The gateway answers the same whether or not a new value equals the stored one:
   *
   * - Each write adds a random stamp for its key to the annotation `krm-rx/write-stamps`. So there is always a new
   *   version, an event and a higher `rev`. Pages that are denied the values neither see nor write the stamps.
   * - A replacement in an immutable Secret is a 422, and is not sent.
   * - A replacement in a dry run is a 400.
   * - The option is for `secrets` only. Elsewhere a generation, a status or a validation rule could confirm a
   *   guess.
   *
   * It cannot hide these:
   *
   * - What else reacts to the value. A workload goes on working after a right guess. A controller may restart Pods
   *   or write a checksum only for a real change. An admission rule may compare the new value with the old. A wrong
   *   guess destroys the value unless such a rule refuses it, and every attempt is audited.
   * - Length. A Secret holds 1 MiB, so somebody who pads a write can work out how long its values are.
   * - Timing in the cluster.
   * - What a person can read with credentials of their own, `managedFields` included.
   */
  readonly writeOnly?: boolean | undefined;
}

/** Picks the view for one person and scope. */
export type PickProjection<I extends Identity = Identity> = (request: {
  readonly identity: I;
  readonly scope: Scope;
  readonly target: string;
}) => Projection | Promise<Projection>;

/**
 * Options of a gateway. One of `upstream` and `targets` is required. A key that is a slip for an option throws at
 * the call. So do `redact` and `writeOnly`, which belong in an entry of `resources`.
 *
 * @typeParam I - What `authenticate` returns.
 * @typeParam R - The request that `authenticate` gets.
 * @typeParam U - The type of `upstream` and of each target. Name `LazyUpstream` here for a variable that holds a
 * function.
 */
export interface GatewayOptions<
  I extends Identity = Identity,
  R = IncomingMessage,
  U extends Upstream | LazyUpstream = Upstream,
> extends HostOptions<I, R> {
  /** The cluster for requests that name no target, or a function that gives it at the first of them. */
  readonly upstream?: U | undefined;
  /** Clusters by the name that a request gives as its `target`. Each may be a function too. */
  readonly targets?: Readonly<Record<string, U>> | undefined;
  /** What may be asked for. `'any'` allows every resource, namespace and selector. */
  readonly resources: readonly GatewayResource[] | 'any';
  /** The view, or a function that picks it. Default `krm-full/v1`. */
  readonly projection?: Projection | PickProjection<I> | undefined;
  /**
   * Serves streams of the same target, scope and projection from one watch, which ends with its last subscriber.
   * The watch runs as the service identity, which is the upstream's own credentials.
   *
   * Each subscriber must pass `authorize`, and then SubjectAccessReviews for `list` and `watch`. Those name the
   * user and groups that `authenticate` returned. A token plays no part, so the names must be the ones that the
   * cluster knows.
   *
   * - Equal reviews that are under way at once are sent as one. No answer is cached.
   * - If an authorizer is down and no other allows the access, the stream ends with `UPSTREAM_UNAVAILABLE`.
   *   `onError` hears of it, and the page retries.
   * - After a watch has failed, no new one starts for its scope until the cluster's `Retry-After` has passed, up to
   *   five minutes. Without that header the pause doubles from half a second to five. Subscribers who come
   *   meanwhile are told how long to wait.
   */
  readonly sharedWatches?: boolean | undefined;
  /**
   * Serves projected reads and saves at `<path>/object`. A save runs as the caller, as `actAs` says. It has the
   * proxy's checks for origin and size, and its audit.
   *
   * For a redacted resource, or with a label selector, the gateway first reads the object. Beside `patch`, the
   * caller then needs `get`, or with a selector `list`.
   *
   * For a redacted resource, the cluster's messages and warnings are dropped, because they can quote a value. An
   * editor gets the code, the reason and the fields at fault. It also learns whether a webhook denied the write, or
   * the object is too large.
   */
  readonly editing?: boolean | undefined;
  /** Where the gateway is served, as the browser writes it. Default `/resource-stream/v1`. */
  readonly path?: string | undefined;
  /**
   * How often an open stream's sign-in and access are checked again. Default 60,000. A check that fails, or takes
   * over 15 s, ends the stream.
   *
   * It repeats `authenticate` and `authorize`, and with `sharedWatches` the access reviews. Without sharing, the
   * cluster applies RBAC each time the watch is renewed, which is within a minute.
   *
   * At most 50 checks run at once, and one that takes over a second gives up its place. A host that cannot keep up
   * therefore checks late, at no fewer than 50 streams a second. A revoked person's stream stays open that much
   * longer.
   */
  readonly recheckMs?: number | undefined;
  /**
   * How long streams stay open, and pages `live`, while their upstream watch is recovering. Default 10,000.
   *
   * A watch has recovered once it delivers an event or stays open for a second. So a cluster that ends every watch
   * at once does not extend this time.
   */
  readonly upstreamGraceMs?: number | undefined;
  /**
   * How long a subscriber that has fallen behind may go without emptying its buffer. Default 120,000.
   *
   * It delays nobody meanwhile, and at most about 256 KiB is buffered for it. Once it reads again, it gets only the
   * latest state of each object. On a shared watch it holds a position in the one copy of the scope. On a watch of
   * its own it holds what it has not been sent, which can be the whole scope.
   */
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
  const { writeOnly, redact } = Object(options) as Partial<GatewayResource>;
  if (writeOnly === true) {
    throw invalidOption(
      "writeOnly belongs in an entry of resources: [{ resource: 'secrets', writeOnly: true }].",
    );
  }
  if (redact === undefined) return;
  throw invalidOption(
    "redact belongs in an entry of resources, such as [{ resource: 'configmaps', redact: ['/data/key'] }].",
  );
}
