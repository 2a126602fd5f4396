import { MAX_DELAY_MS } from '../../api/options.js';
import type { Exchange } from '../shared/exchange.js';
import { type Caller, createGuard } from '../shared/guard.js';
import type { Identity } from '../shared/identity.js';
import { type Address, type Service, mountAt } from '../shared/mount.js';
import { refusal } from '../shared/refusal.js';
import { type UpstreamResponse, sendUpstream } from '../shared/upstream.js';
import { performWrite } from '../shared/write.js';
import { type AnyProxyOptions, checkListed, checkProxyOptions } from './options.js';
import { relay, requestHeaders } from './relay.js';
import { type ReadRoute, type Route, type WatchRoute, isLog, parseRoute, upstreamPath } from './route.js';
import { answerSelfReview, isSelfReview } from './self-review.js';
import { writePlan } from './write-plan.js';

// The API server ends a watch between two events. Only when it does not is the watch cut.
const GRACE_MS = 1000;

/** The proxy's rules, for any kind of server. */
export function proxyService<I extends Identity>(given: AnyProxyOptions<I>): Service {
  const options = checkProxyOptions(given);
  const guard = createGuard(given);
  const { upstream, resources, allowDiscovery = true, maxWatchMs = 300_000 } = options;

  async function admit(exchange: Exchange, route: ReadRoute): Promise<Caller<I>> {
    const caller = await guard.identify(exchange);
    if (route.verb !== 'discover') {
      const { verb, scope, subresource } = route;
      if (!subresource) checkListed(scope, resources);
      await guard.permit({
        identity: caller.identity,
        verb,
        scope,
        ...(subresource && { subresource }),
        paths: [],
      });
    } else if (!allowDiscovery) {
      throw refusal(403, 'The host does not forward discovery or OpenAPI.');
    }
    return caller;
  }

  /** Counts a watch or a log against its user until the browser is gone, and limits how long that may take. */
  function limitStream(exchange: Exchange, identity: I): void {
    const release = guard.openStream(identity);
    const timer = setTimeout(() => exchange.cut(), Math.min(maxWatchMs + GRACE_MS, MAX_DELAY_MS));
    exchange.gone.addEventListener('abort', () => {
      clearTimeout(timer);
      release();
    });
  }

  /** Has the API server end a watch in time. A log has no parameter for that. */
  function withTimeout(route: WatchRoute): WatchRoute {
    const seconds = Math.min(Number(route.query.timeoutSeconds) || Infinity, Math.floor(maxWatchMs / 1000));
    return { ...route, query: { ...route.query, timeoutSeconds: String(seconds) } };
  }

  /** Sends a read upstream, for as long as the browser stays. It gives nothing when that has already left. */
  async function read(exchange: Exchange, route: ReadRoute): Promise<UpstreamResponse | undefined> {
    const { gone } = exchange;
    const { identity, actor } = await admit(exchange, route);
    if (gone.aborted) return undefined;
    if (route.verb === 'watch' || isLog(route)) limitStream(exchange, identity);
    const path = upstreamPath(route.verb === 'watch' ? withTimeout(route) : route);
    const headers = requestHeaders(exchange, route.verb);
    return sendUpstream(upstream, { method: 'GET', path, headers }, actor, gone).catch((error: unknown) => {
      if (gone.aborted) return undefined;
      throw error;
    });
  }

  function forward(exchange: Exchange, route: Route): Promise<UpstreamResponse | undefined> {
    if (options.allowSelfReviews && isSelfReview(route)) return answerSelfReview(guard, options, exchange);
    switch (route.verb) {
      case 'discover':
      case 'get':
      case 'list':
      case 'watch':
        return read(exchange, route);
      case 'create':
      case 'patch':
      case 'delete':
        return performWrite(guard, exchange, writePlan(options, route, requestHeaders(exchange, route.verb)));
    }
  }

  async function handle(exchange: Exchange, address: Address): Promise<void> {
    guard.checkUpgrade(exchange, 'proxy');
    const route = parseRoute(exchange.method, address, options.subresources);
    if (exchange.isWebSocket && route.verb !== 'watch' && !isLog(route)) {
      throw refusal(400, 'Only a watch or a log may upgrade to a WebSocket.');
    }
    const answer = await forward(exchange, route);
    if (answer) await relay(answer, exchange, route);
  }

  return mountAt(options.path ?? '/k8s', handle, (error) => guard.report(error));
}
