import type { Identity } from '../shared/identity.js';
import { mountAt } from '../shared/mount.js';
import type { HostHandler } from '../shared/options.js';
import { refusal, sendRefusal } from '../shared/refusal.js';
import { createContext } from './context.js';
import { serveRead, serveSave } from './editing.js';
import type { GatewayOptions } from './options.js';
import { ClusterRefusal } from './safe-status.js';
import { serveStream } from './stream.js';

/**
 * A handler that streams projected resources as server-sent events and, with `editing`, reads and saves them.
 * It speaks version 1 of the KRM resource stream protocol.
 */
export function createGateway<I extends Identity = Identity>(options: GatewayOptions<I>): HostHandler {
  const context = createContext(options);
  const match = mountAt(options.path ?? '/resource-stream/v1');

  return (request, response, next) => {
    const address = match(request);
    if (!address && next) {
      next();
      return;
    }
    const route = async (): Promise<void> => {
      const { method } = request;
      const wrongMethod = (allow: string): Error => {
        response.setHeader('allow', allow);
        return refusal(405, `This endpoint takes ${allow}.`);
      };
      if (address?.path === '' || address?.path === '/') {
        if (method !== 'GET') throw wrongMethod('GET');
        serveStream(context, request, address.query, response);
        return;
      }
      if (address?.path !== '/object') throw refusal(404, 'The gateway has no such endpoint.');
      // Not a 404, which an editor would take for a deleted object.
      if (options.editing !== true) throw refusal(403, 'The gateway is read-only: editing is not turned on.');
      if (method !== 'GET' && method !== 'PATCH') throw wrongMethod('GET, PATCH');
      await (method === 'GET' ? serveRead : serveSave)(context, request, address.query, response);
    };
    route().catch((error: unknown) => {
      sendRefusal(response, error instanceof ClusterRefusal ? error : context.guard.report(error));
    });
  };
}
