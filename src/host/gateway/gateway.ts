import type { IncomingMessage } from 'node:http';
import { type FetchHandler, fetchHandler } from '../adapters/fetch.js';
import { nodeHandler } from '../adapters/node.js';
import { type UpgradeHandler, upgradeHandler } from '../adapters/upgrade.js';
import type { Identity } from '../shared/identity.js';
import type { LazyUpstream } from '../shared/lazy-upstream.js';
import type { HostHandler } from '../shared/options.js';
import type { Upstream } from '../shared/upstream.js';
import type { GatewayOptions } from './options.js';
import { gatewayService } from './service.js';

/** A request handler, with a second one for the server's `upgrade` event. */
export interface Gateway extends HostHandler {
  /** Carries streams as WebSockets: `server.on('upgrade', gateway.upgrade)`. It calls `next` for other paths. */
  readonly upgrade: UpgradeHandler;
}

/**
 * A handler that streams projected resources as server-sent events and, with `editing`, reads and saves them.
 * It speaks version 1 of the KRM resource stream protocol.
 */
export function createGateway<I extends Identity = Identity>(
  options: GatewayOptions<I, IncomingMessage, Upstream | LazyUpstream>,
): Gateway {
  const service = gatewayService(options);
  return Object.assign(nodeHandler(service), { upgrade: upgradeHandler(service) });
}

/**
 * The gateway of `createGateway` for servers that speak Fetch, such as Hono. `authenticate` gets the `Request`.
 *
 * @example
 * ```ts
 * const gateway = createFetchGateway({
 *   upstream: inClusterUpstream,
 *   actAs: 'impersonate',
 *   resources: [{ resource: 'secrets' }],
 *   authenticate: (request) => sessions.find(request.headers.get('cookie')),
 *   authorize: ({ scope }) => scope.namespace === 'shop',
 * });
 * app.use(async (context, next) => (await gateway(context.req.raw)) ?? next());
 * ```
 */
export function createFetchGateway<I extends Identity = Identity>(
  options: GatewayOptions<I, Request, Upstream | LazyUpstream>,
): FetchHandler {
  return fetchHandler(gatewayService(options));
}
