import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';

/**
 * A proxy on loopback that hangs up on everybody. Browsers send all but their loopback requests to it, so that
 * update checks and the like stay on this machine.
 */
export async function deadEndProxy() {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: (server.address() as AddressInfo).port, close: () => void server.close() };
}
