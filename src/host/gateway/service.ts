import type { Exchange, Reply } from '../shared/exchange.js';
import type { Identity } from '../shared/identity.js';
import { type Address, type Service, mountAt } from '../shared/mount.js';
import { refusal, refusalResponse } from '../shared/refusal.js';
import { createContext } from './context.js';
import { serveRead, serveSave } from './editing.js';
import type { AnyGatewayOptions } from './options.js';
import { ClusterRefusal } from './safe-status.js';
import { serveStream } from './stream.js';

/** The gateway's endpoints, for any kind of server. */
export function gatewayService<I extends Identity>(options: AnyGatewayOptions<I>): Service {
  const context = createContext(options);

  async function serveObject(exchange: Exchange, query: URLSearchParams): Promise<Reply> {
    if (exchange.isWebSocket) throw refusal(400, 'Only a stream may upgrade to a WebSocket.');
    // Not a 404, which an editor would take for a deleted object.
    if (options.editing !== true) throw refusal(403, 'The gateway is read-only: editing is not turned on.');
    if (exchange.method === 'GET') return serveRead(context, exchange, query);
    if (exchange.method === 'PATCH') return serveSave(context, exchange, query);
    return wrongMethod('GET, PATCH');
  }

  async function handle(exchange: Exchange, { path, query }: Address): Promise<void> {
    context.guard.checkUpgrade(exchange, 'gateway');
    if (path === '/object') exchange.send(await serveObject(exchange, query));
    else if (path !== '' && path !== '/') throw refusal(404, 'The gateway has no such endpoint.');
    else if (exchange.method === 'GET') serveStream(context, exchange, query);
    else exchange.send(wrongMethod('GET'));
  }

  return mountAt(options.path ?? '/resource-stream/v1', handle, (error) =>
    error instanceof ClusterRefusal ? error : context.guard.report(error),
  );
}

function wrongMethod(allow: string): Reply {
  return refusalResponse(refusal(405, `This endpoint takes ${allow}.`), { allow });
}
