import { once } from 'node:events';
import { type IncomingMessage, type ServerResponse, createServer } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { type UpgradeHandler, refuseUpgrade } from '../host/adapters/upgrade.js';
import type { HostHandler } from '../host/shared/options.js';
import { refusal, refusalResponse, sendRefusal } from '../host/shared/refusal.js';

/** A server that is listening. */
export interface RunningServer {
  readonly url: string;
  /** Ends every connection, watches included. */
  readonly close: () => Promise<void>;
}

// A site can point its own name at 127.0.0.1, and is then same-origin with this server. Its Host gives it away.
// Any port will do, because a development server may forward requests with its own.
const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

const isLocal = (request: IncomingMessage): boolean => LOOPBACK_HOST.test(request.headers.host ?? '');

const foreignHost = (): Error => refusal(403, 'This server answers only as localhost or 127.0.0.1.');

/** Listens on loopback, and offers each request to the handlers in turn. */
export async function listenOnLoopback(
  port: number,
  handlers: readonly HostHandler[],
  upgrade: UpgradeHandler,
): Promise<RunningServer> {
  const offer = (request: IncomingMessage, response: ServerResponse, at: number): void => {
    const handler = handlers[at];
    if (handler) handler(request, response, () => offer(request, response, at + 1));
    else sendRefusal(response, refusal(404, 'The API is at /k8s. To serve a page here, pass --www DIR.'));
  };
  const server = createServer((request, response) => {
    if (isLocal(request)) offer(request, response, 0);
    else sendRefusal(response, foreignHost());
  });
  server.on('upgrade', (request, socket, head) => {
    if (isLocal(request)) upgrade(request, socket, head);
    else refuseUpgrade(socket.on('error', () => undefined).resume(), refusalResponse(foreignHost()));
  });
  // closeAllConnections would miss the upgraded ones.
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));

  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    const { code } = error as NodeJS.ErrnoException;
    const problem = code === 'EADDRINUSE' ? 'is already in use' : `cannot be used (${String(code)})`;
    throw new Error(`Port ${port} ${problem}. Choose another with --port N, or any free one with --port 0.`);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), 'close');
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}
