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
  /**
   * Carries streams as WebSockets, for pages that use `webSocketTransport({ gateway: true })`. Mount it with
   * `server.on('upgrade', gateway.upgrade)`. It calls `next` for other paths.
   *
   * No middleware runs for an upgrade, so `authenticate` must read the session from the request itself.
   */
  readonly upgrade: UpgradeHandler;
}

/**
 * A Node handler that streams projected resources as server-sent events and, with `editing`, reads and saves them.
 * It speaks version 1 of the KRM resource stream protocol.
 *
 * `authorize` is asked about `list` and `watch` for a stream, `get` for a read, and `patch` for a save.
 *
 * @example
 * ```ts
 * import { type IncomingMessage, createServer } from 'node:http';
 * import { type Identity, createGateway, inClusterUpstream } from 'krm-rx/host';
 *
 * declare function personIn(request: IncomingMessage): Promise<Identity | null>;
 *
 * const gateway = createGateway({
 *   upstream: await inClusterUpstream(),
 *   actAs: 'impersonate',
 *   resources: [{ resource: 'secrets' }],
 *   authenticate: personIn,
 *   authorize: ({ scope }) => scope.namespace === 'shop',
 * });
 * createServer(gateway).listen(3000);
 * ```
 */
export function createGateway<I extends Identity = Identity>(
  options: GatewayOptions<I, IncomingMessage, Upstream | LazyUpstream>,
): Gateway {
  const service = gatewayService(options);
  return Object.assign(nodeHandler(service), { upgrade: upgradeHandler(service) });
}

/**
 * The gateway of `createGateway` for servers that speak Fetch, such as Hono. It takes the same options and applies
 * the same rules, but carries no WebSockets. `authenticate` gets the `Request`.
 *
 * @example
 * ```ts
 * import { Hono } from 'hono';
 * import { type Identity, createFetchGateway, inClusterUpstream } from 'krm-rx/host';
 *
 * declare function personIn(request: Request): Promise<Identity | null>;
 *
 * const gateway = createFetchGateway({
 *   upstream: inClusterUpstream,
 *   actAs: 'impersonate',
 *   resources: [{ resource: 'secrets' }],
 *   authenticate: personIn,
 *   authorize: ({ scope }) => scope.namespace === 'shop',
 * });
 * export const app = new Hono().use(async ({ req }, next) => (await gateway(req.raw)) ?? next());
 * ```
 */
export function createFetchGateway<I extends Identity = Identity>(
  options: GatewayOptions<I, Request, Upstream | LazyUpstream>,
): FetchHandler {
  return fetchHandler(gatewayService(options));
}
