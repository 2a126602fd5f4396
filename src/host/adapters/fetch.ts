import { PassThrough, Readable } from 'node:stream';
import type { ReadableStream } from 'node:stream/web';
import type { Exchange, Reply } from '../shared/exchange.js';
import type { Service } from '../shared/mount.js';
import { refusal, refusalResponse } from '../shared/refusal.js';
import { webBody } from './web-body.js';

/**
 * A handler for Hono and other servers that speak Fetch. It resolves to `undefined` for other paths.
 *
 * It still needs Node. It learns that a browser has left from the request's `signal`, or when the server cancels
 * the body. A body that the server leaves unread for five minutes is ended.
 */
export type FetchHandler = (request: Request) => Promise<Response | undefined>;

// The Response constructor throws when one of these has a body, even an empty one.
const WITHOUT_BODY = [204, 205, 304];

/** Serves through a Fetch-style server. */
export function fetchHandler(service: Service): FetchHandler {
  return (request) =>
    new Promise((resolve, reject) => {
      const url = new URL(request.url);
      const answer = service(url.pathname + url.search);
      if (!answer) {
        resolve(undefined);
        return;
      }
      // A request that is given up has no answer, but its server still waits for one.
      const exchange = fetchExchange(request, url, resolve);
      answer(exchange).then(() => {
        if (exchange.gone.aborted) resolve(responseOf(unanswered()));
      }, reject);
    });
}

function fetchExchange(request: Request, url: URL, respond: (response: Response) => void): Exchange {
  const ended = new AbortController();
  const output = new PassThrough();
  const cut = (): void => {
    request.signal.removeEventListener('abort', cut);
    output.destroy();
    ended.abort();
  };
  // Servers tell of a client that left by the request's signal, by cancelling the body, or by both.
  request.signal.addEventListener('abort', cut);
  output.on('close', cut).on('error', cut);
  if (request.signal.aborted) cut();

  return {
    original: request,
    method: request.method,
    // Some servers build the URL from forwarded headers, which are not to be trusted.
    host: request.headers.get('host') ?? url.host,
    encrypted: url.protocol === 'https:',
    isWebSocket: false,
    gone: ended.signal,
    header: (name) => request.headers.get(name) ?? undefined,
    body: () => bodyOf(request),
    send(reply) {
      respond(responseOf(reply));
      cut();
    },
    start(status, headers) {
      const hasBody = !WITHOUT_BODY.includes(status);
      respond(new Response(hasBody ? webBody(output) : null, { status, headers }));
      return hasBody ? output : output.resume();
    },
    cut,
  };
}

function bodyOf({ body, bodyUsed }: Request): Readable | undefined {
  if (bodyUsed || body?.locked) return undefined;
  return body ? Readable.fromWeb(body as ReadableStream) : Readable.from([]);
}

function responseOf({ status, headers, body }: Reply): Response {
  return new Response(body, { status, headers });
}

function unanswered(): Reply {
  return refusalResponse(refusal(504, 'The request ended before the cluster had answered.'));
}
