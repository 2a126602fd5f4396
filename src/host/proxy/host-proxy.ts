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
  /**
   * Carries watches and logs as WebSockets: `server.on('upgrade', proxy.upgrade)`. It calls `next` for other paths.
   *
   * No middleware runs for an upgrade, so `authenticate` must read the session from the request itself.
   */
  readonly upgrade: UpgradeHandler;
}

/**
 * A Node handler that forwards the Kubernetes API as the signed-in person, and only writes that are safe. Mount it
 * before anything that reads a body.
 *
 * Read the duties in docs/guides/host.md before you deploy it. docs/proxy-rules.md says what it forwards.
 *
 * @example
 * ```ts
 * import { type IncomingMessage, createServer } from 'node:http';
 * import { type Identity, createHostProxy, inClusterUpstream } from 'krm-rx/host';
 *
 * declare function personIn(request: IncomingMessage): Promise<Identity | null>;
 *
 * const proxy = createHostProxy({
 *   upstream: await inClusterUpstream(),
 *   actAs: 'impersonate',
 *   resources: [{ resource: 'configmaps' }],
 *   authenticate: personIn,
 *   authorize: ({ scope }) => scope.namespace === 'shop',
 * });
 * createServer(proxy).on('upgrade', proxy.upgrade).listen(3000);
 * ```
 */
export function createHostProxy<I extends Identity = Identity>(
  options: HostProxyOptions<I, IncomingMessage, Upstream | LazyUpstream>,
): HostProxy {
  const service = proxyService(options);
  return Object.assign(nodeHandler(service), { upgrade: upgradeHandler(service) });
}

/**
 * The proxy of `createHostProxy` for servers that speak Fetch, such as Hono. It takes the same options and applies
 * the same rules, but carries no WebSockets. `authenticate` gets the `Request`.
 *
 * @example
 * ```ts
 * import { Hono } from 'hono';
 * import { type Identity, createFetchProxy, inClusterUpstream } from 'krm-rx/host';
 *
 * declare function personIn(request: Request): Promise<Identity | null>;
 *
 * const proxy = createFetchProxy({
 *   upstream: inClusterUpstream,
 *   actAs: 'impersonate',
 *   resources: [{ resource: 'configmaps' }],
 *   authenticate: personIn,
 *   authorize: ({ scope }) => scope.namespace === 'shop',
 * });
 * export const app = new Hono().use(async ({ req }, next) => (await proxy(req.raw)) ?? next());
 * ```
 */
export function createFetchProxy<I extends Identity = Identity>(
  options: HostProxyOptions<I, Request, Upstream | LazyUpstream>,
): FetchHandler {
  return fetchHandler(proxyService(options));
}
