import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Exchange, HeaderMap } from '../shared/exchange.js';
import type { Service } from '../shared/mount.js';
import type { HostHandler } from '../shared/options.js';
import { nothingHere, sendRefusal, sendReply } from '../shared/refusal.js';
import { requestSide, urlOf } from './node-request.js';
import { whenGone } from './when-gone.js';

/** Serves through `node:http`, Express and servers like them. */
export function nodeHandler(service: Service): HostHandler {
  return (request, response, next) => {
    const answer = service(urlOf(request));
    if (answer) void answer(nodeExchange(request, response)).then(() => discardRest(request));
    else if (next) next();
    else sendRefusal(response, nothingHere());
  };
}

/** The rest of a refused body flows on unkept, so that a sender who is still writing gets to read the answer. */
function discardRest(request: IncomingMessage): void {
  if (request.isPaused()) request.resume();
}

function nodeExchange(request: IncomingMessage, response: ServerResponse): Exchange {
  return {
    isWebSocket: false,
    gone: whenGone(request, response),
    send: (reply) => sendReply(response, reply),
    start: (status, headers) => start(response, status, headers),
    cut: () => void response.destroy(),
    // Last, because an object that begins with a spread takes V8 about 500 bytes more, for each open stream.
    ...requestSide(request),
  };
}

function start(response: ServerResponse, status: number, headers: HeaderMap): ServerResponse {
  // Events delimit themselves and any end is a reconnect, so chunks would only add work for every event.
  const unchunked = headers['content-type'] === 'text/event-stream' && response.req.httpVersionMajor === 1;
  if (unchunked) response.removeHeader('transfer-encoding');
  // A client counts a watch as live once it has the headers, and the first event may be minutes away.
  response.writeHead(status, unchunked ? { connection: 'close', ...headers } : headers).flushHeaders();
  return response;
}
