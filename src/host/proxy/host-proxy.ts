import type { IncomingMessage } from 'node:http';
import { type FetchHandler, fetchHandler } from '../adapters/fetch.js';
import { nodeHandler } from '../adapters/node.js';
import { type UpgradeHandler, upgradeHandler } from '../adapters/upgrade.js';
import type { Identity } from '../shared/identity.js';
import type { LazyUpstream } from '../shared/lazy-upstream.js';
import type { HostHandler } from '../shared/options.js';
import type { Upstream } from '../shared/upstream.js';
import type { HostProxyOptions } from './options.js';
import { proxyService } from './service.js';

/** A request handler, with a second one for the server's `upgrade` event. */
export interface HostProxy extends HostHandler {
  /** Carries watches and logs as WebSockets: `server.on('upgrade', proxy.upgrade)`. It calls `next` for other paths. */
  readonly upgrade: UpgradeHandler;
}

/** A handler that forwards the Kubernetes API as the signed-in person, and only writes that are safe. */
export function createHostProxy<I extends Identity = Identity>(
  options: HostProxyOptions<I, IncomingMessage, Upstream | LazyUpstream>,
): HostProxy {
  const service = proxyService(options);
  return Object.assign(nodeHandler(service), { upgrade: upgradeHandler(service) });
}

/**
 * The proxy of `createHostProxy` for servers that speak Fetch, such as Hono. `authenticate` gets the `Request`.
 *
 * @example
 * ```ts
 * const proxy = createFetchProxy({
 *   upstream: inClusterUpstream,
 *   actAs: 'impersonate',
 *   authenticate: (request) => sessions.find(request.headers.get('cookie')),
 *   authorize: ({ scope }) => scope.namespace === 'shop',
 * });
 * app.use(async (context, next) => (await proxy(context.req.raw)) ?? next());
 * ```
 */
export function createFetchProxy<I extends Identity = Identity>(
  options: HostProxyOptions<I, Request, Upstream | LazyUpstream>,
): FetchHandler {
  return fetchHandler(proxyService(options));
}
