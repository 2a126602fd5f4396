import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex, Writable } from 'node:stream';
import type { Exchange, Framing, HeaderMap, Reply } from '../shared/exchange.js';
import type { Service } from '../shared/mount.js';
import { nothingHere, refusal, refusalResponse } from '../shared/refusal.js';
import { requestSide, urlOf } from './node-request.js';
import { checkHandshake } from './websocket.js';
import { whenGone } from './when-gone.js';

/** A listener for the `upgrade` event of a Node server. It calls `next` for other paths. */
export type UpgradeHandler = (
  request: IncomingMessage,
  socket: Duplex,
  head?: Uint8Array,
  next?: () => void,
) => void;

// How long a client has to close its side after it was refused.
const LINGER_MS = 5000;

/** Serves over WebSockets. */
export function upgradeHandler(service: Service): UpgradeHandler {
  return (request, socket, head, next) => {
    const answer = service(urlOf(request));
    if (!answer && next) {
      next();
      return;
    }
    // The server no longer looks after an upgraded socket, and only one that is read shows its end.
    const drop = (): void => void socket.destroy();
    socket.on('error', drop).on('end', drop).resume();
    if (!answer) {
      refuseUpgrade(socket, refusalResponse(nothingHere()));
      return;
    }
    checkHandshake(request, socket, head, {
      valid: (accept) => void answer(upgradeExchange(request, socket, accept)),
      invalid(reason) {
        const error = refusal(400, `This is no WebSocket handshake of version 13: ${reason}.`);
        refuseUpgrade(socket, refusalResponse(error, { 'sec-websocket-version': '13' }));
      },
    });
  };
}

function upgradeExchange(
  request: IncomingMessage,
  socket: Duplex,
  accept: (framing?: Framing) => Writable,
): Exchange {
  let started = false;
  const cut = (): void => void socket.destroy();
  return {
    ...requestSide(request),
    isWebSocket: true,
    gone: whenGone(request, socket),
    send: (reply) => (started ? cut() : refuseUpgrade(socket, reply)),
    start(status, headers, framing) {
      started = true;
      return status === 200 ? accept(framing) : startRefusal(socket, status, headers);
    },
    cut,
  };
}

/** Fails a handshake with a plain HTTP answer. */
export function refuseUpgrade(socket: Duplex, { status, headers, body }: Reply): void {
  if (socket.writable) startRefusal(socket, status, headers).end(body);
}

function startRefusal(socket: Duplex, status: number, headers: HeaderMap): Writable {
  const lines = Object.entries({ ...headers, connection: 'close' }).map(
    ([name, value]) => `${name}: ${value}\r\n`,
  );
  socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\n${lines.join('')}\r\n`, 'latin1');
  return socket.once('finish', () => {
    const linger = setTimeout(() => socket.destroy(), LINGER_MS).unref();
    socket.once('close', () => clearTimeout(linger));
  });
}
