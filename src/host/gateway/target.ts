import { asyncScheduler, tap } from 'rxjs';
import { isKrmError } from '../../api/error.js';
import type { Transport } from '../../api/http/transport.js';
import type { Actor } from '../shared/identity.js';
import { upstreamTransport } from '../shared/upstream-transport.js';
import type { Upstream } from '../shared/upstream.js';
import { type InFlight, inFlight } from './in-flight.js';
import { type ScopeBackoff, scopeBackoff } from './scope-backoff.js';

/** A cluster that the gateway serves. */
export interface Target {
  /** Empty for the default one. */
  readonly name: string;
  readonly upstream: Upstream;
  /** The access reviews that are under way, with the bodies of their answers. */
  readonly reviews: InFlight<unknown>;
  /** For shared watches. */
  readonly backoff: ScopeBackoff;
  transport(actor: Actor): Transport;
  /**
   * True shortly after the cluster could not be reached. A starting API server denies everything until it has
   * loaded its RBAC rules, and a client told `FORBIDDEN` then would never come back.
   */
  mayBeStarting(): boolean;
}

// Longer than a client's longest backoff, so that its previous attempt still counts.
const STARTING_MS = 35_000;

/** A target on an upstream. */
export function createTarget(name: string, upstream: Upstream): Target {
  let unreachableAt = -Infinity;
  const noteOutage = (error: unknown): void => {
    if (isKrmError(error) && error.code === 'UPSTREAM_UNAVAILABLE') unreachableAt = asyncScheduler.now();
  };
  return {
    name,
    upstream,
    reviews: inFlight(),
    backoff: scopeBackoff(),
    transport: (actor) => (request) =>
      upstreamTransport(upstream, actor)(request).pipe(tap({ error: noteOutage })),
    mayBeStarting: () => asyncScheduler.now() - unreachableAt < STARTING_MS,
  };
}
