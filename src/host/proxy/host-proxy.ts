import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex, Writable } from 'node:stream';
import { MAX_DELAY_MS } from '../../api/options.js';
import { type Caller, createGuard } from '../shared/guard.js';
import type { Identity } from '../shared/identity.js';
import { type Address, mountAt } from '../shared/mount.js';
import type { HostHandler } from '../shared/options.js';
import { refusal, sendRefusal } from '../shared/refusal.js';
import { type UpstreamResponse, sendUpstream } from '../shared/upstream.js';
import { whenGone } from '../shared/when-gone.js';
import { performWrite } from '../shared/write.js';
import { type HostProxyOptions, checkListed, checkProxyOptions } from './options.js';
import { relay, requestHeaders } from './relay.js';
import { type Route, type WatchRoute, type WriteRoute, parseRoute, upstreamPath } from './route.js';
import { handshakeHeaders, refuseUpgrade, relayAsWebSocket } from './websocket.js';
import { writePlan } from './write-plan.js';

/** A request handler, with a second one for the server's `upgrade` event. */
export interface HostProxy extends HostHandler {
  /** Carries watches as WebSockets: `server.on('upgrade', proxy.upgrade)`. It calls `next` for other paths. */
  readonly upgrade: (request: IncomingMessage, socket: Duplex, head?: Uint8Array, next?: () => void) => void;
}

// The API server ends a watch between two events. Only when it does not is the watch cut.
const GRACE_MS = 1000;

/** A handler that forwards the Kubernetes API as the signed-in person, and only writes that are safe. */
export function createHostProxy<I extends Identity = Identity>(options: HostProxyOptions<I>): HostProxy {
  const guard = createGuard(options);
  checkProxyOptions(options);
  const { upstream, resources, allowDiscovery = true, maxWatchMs = 300_000 } = options;
  const addressOf = mountAt(options.path ?? '/k8s');

  async function admit(request: IncomingMessage, route: Exclude<Route, WriteRoute>): Promise<Caller<I>> {
    const caller = await guard.identify(request);
    if (route.verb !== 'discover') {
      checkListed(route.scope, resources);
      await guard.permit({ identity: caller.identity, verb: route.verb, scope: route.scope, paths: [] });
    } else if (!allowDiscovery) {
      throw refusal(403, 'The host does not forward discovery or OpenAPI.');
    }
    return caller;
  }

  /** Counts a watch against its user until the browser is gone, and limits how long that may take. */
  function limitWatch(route: WatchRoute, identity: I, browser: Writable, gone: AbortSignal): WatchRoute {
    const release = guard.openStream(identity);
    const timer = setTimeout(() => browser.destroy(), Math.min(maxWatchMs + GRACE_MS, MAX_DELAY_MS));
    gone.addEventListener('abort', () => {
      clearTimeout(timer);
      release();
    });
    const seconds = Math.min(Number(route.query.timeoutSeconds) || Infinity, Math.floor(maxWatchMs / 1000));
    return { ...route, query: { ...route.query, timeoutSeconds: String(seconds) } };
  }

  /** Sends a read upstream, for as long as the browser stays. It gives nothing when that has already left. */
  async function read(
    request: IncomingMessage,
    route: Exclude<Route, WriteRoute>,
    headers: Readonly<Record<string, string>>,
    browser: Writable,
    gone: AbortSignal,
  ): Promise<UpstreamResponse | undefined> {
    const { identity, actor } = await admit(request, route);
    if (gone.aborted) return undefined;
    const path = upstreamPath(route.verb === 'watch' ? limitWatch(route, identity, browser, gone) : route);
    return sendUpstream(upstream, { method: 'GET', path, headers }, actor, gone).catch((error: unknown) => {
      if (gone.aborted) return undefined;
      throw error;
    });
  }

  async function handle(request: IncomingMessage, response: ServerResponse, address: Address): Promise<void> {
    if (request.headers.upgrade?.toLowerCase() === 'websocket') {
      throw refusal(
        400,
        "The host carries no WebSockets until its server's upgrade event calls proxy.upgrade.",
      );
    }
    const route = parseRoute(request.method, address);
    const headers = requestHeaders(request, route.verb);
    const gone = whenGone(request, response);
    const answer =
      route.verb === 'create' || route.verb === 'patch' || route.verb === 'delete'
        ? await performWrite(guard, request, writePlan(options, route, headers))
        : await read(request, route, headers, response, gone);
    if (answer) await relay(answer, response, route.verb, gone);
  }

  async function handleUpgrade(request: IncomingMessage, socket: Duplex, address: Address): Promise<void> {
    guard.checkOrigin(request);
    const route = parseRoute(request.method, address);
    if (route.verb !== 'watch') throw refusal(400, 'Only a watch may upgrade to a WebSocket.');
    const accepted = handshakeHeaders(request);
    // Messages are lines of text, which rules out compression and protobuf.
    const { accept = '' } = request.headers;
    const headers = { accept: /^application\/json[^,]*$/.test(accept) ? accept : 'application/json' };
    const answer = await read(request, route, headers, socket, whenGone(request, socket));
    if (answer) await relayAsWebSocket(answer, socket, accepted);
  }

  const handler: HostHandler = (request, response, next) => {
    const address = addressOf(request);
    if (!address && next) next();
    else if (!address) sendRefusal(response, outsideProxy());
    else
      handle(request, response, address).catch((error: unknown) =>
        sendRefusal(response, guard.report(error)),
      );
  };

  const upgrade: HostProxy['upgrade'] = (request, socket, _head, next) => {
    const address = addressOf(request);
    if (!address && next) {
      next();
      return;
    }
    // The server no longer looks after an upgraded socket, and only one that is read shows its end.
    const drop = (): void => void socket.destroy();
    socket.on('error', drop).on('end', drop).resume();
    if (!address) {
      refuseUpgrade(socket, outsideProxy());
      return;
    }
    handleUpgrade(request, socket, address).catch((error: unknown) =>
      refuseUpgrade(socket, guard.report(error)),
    );
  };

  return Object.assign(handler, { upgrade });
}

function outsideProxy(): Error {
  return refusal(404, 'Nothing is served at this path.');
}
