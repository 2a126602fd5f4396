import { Observable, tap } from 'rxjs';
import { KrmError } from '../error.js';
import { refuseNearMisses } from '../near-miss.js';
import type { Fetch } from './fetch-transport.js';
import { transportOf } from './http.js';
import {
  BINARY_PROTOCOL,
  PLAIN_TEXT,
  type ResponseHead,
  type Transport,
  type TransportEvent,
  withPromptHeaders,
} from './transport.js';

/** The part of a WebSocket that this library uses. The browser's and that of the `ws` package both fit. */
export interface WebSocketLike {
  binaryType: string;
  addEventListener(type: 'open' | 'error', listener: () => void): void;
  addEventListener(type: 'message', listener: (event: { readonly data: unknown }) => void): void;
  addEventListener(type: 'close', listener: (event: { readonly code: number }) => void): void;
  close(): void;
}

/** Options of a WebSocket transport. */
export interface WebSocketTransportOptions {
  /**
   * Used in place of the global `WebSocket`. Node 20 has none: pass that of the `ws` package. For a log it gets a
   * subprotocol as its second argument, which only the API server itself insists on.
   *
   * The API server also wants an `Origin` header, which browsers send, and `ws` sends only with its `origin` option.
   * A subclass can add that, and credentials.
   *
   * @example
   * ```ts
   * import { type Fetch, webSocketTransport } from 'krm-rx';
   * import { WebSocket } from 'ws';
   *
   * declare const token: string;
   * declare const fetchWithToken: Fetch;
   *
   * class SignedInSocket extends WebSocket {
   *   constructor(url: string, protocol?: string) {
   *     super(url, protocol, { origin: 'https://console.example', headers: { authorization: `Bearer ${token}` } });
   *   }
   * }
   *
   * const transport = webSocketTransport({ WebSocket: SignedInSocket, fetch: fetchWithToken });
   * ```
   */
  readonly WebSocket?: (new (url: string) => WebSocketLike) | undefined;
  /**
   * Used in place of the global `fetch` for everything but watches. Give it here, because a source ignores its own
   * `fetch` once it has a `transport`.
   */
  readonly fetch?: Fetch | undefined;
  /** Used in place of `fetch` altogether for everything but watches. */
  readonly transport?: Transport | undefined;
  /**
   * Carries a gateway's streams over WebSockets too. The gateway must be this library's, with its `upgrade`
   * mounted: others speak only server-sent events.
   */
  readonly gateway?: boolean | undefined;
}

type SocketConstructor = new (url: string, protocol?: string) => WebSocketLike;

// The close code of a connection that broke. Every other one means that the peer said goodbye.
const ABNORMAL_CLOSURE = 1006;

const EVENT_STREAM = 'text/event-stream';

/**
 * A `Transport` that runs each watch and followed log over a WebSocket, and everything else over HTTP. WebSockets do
 * not count towards the six connections that a browser opens to an HTTP/1.1 origin, and proxies do not buffer them. A
 * watch recovers just as it does over HTTP.
 *
 * A browser's handshake carries cookies, but none of the headers that your `fetch` adds.
 *
 * A browser does not say why a handshake failed, so the transport sends the same watch as a plain request and reports
 * that answer. A 401 therefore still calls `reauthenticate`, and a 403 is `FORBIDDEN`. If the plain request is
 * accepted, it is closed at once, and the watch retries with an error that points at the proxies on the way.
 *
 * @example
 * ```ts
 * import { StorePool, nativeSource, webSocketTransport } from 'krm-rx';
 *
 * const transport = webSocketTransport();
 * const pool = new StorePool((scope) => nativeSource({ proxy: '/k8s', scope, transport }));
 * ```
 */
export function webSocketTransport(options: WebSocketTransportOptions = {}): Transport {
  refuseNearMisses("the WebSocket transport's options", options, {
    WebSocket: 'function',
    fetch: 'function',
    transport: 'function',
    gateway: 'boolean',
  });
  const Socket = options.WebSocket ?? (globalThis as WebSocketTransportOptions).WebSocket;
  if (typeof Socket !== 'function') {
    const message = 'There is no WebSocket here. Pass one as the WebSocket option, such as that of "ws".';
    throw new KrmError('INVALID_ARGUMENT', message);
  }
  const plain = transportOf(options);
  return withPromptHeaders((request) => {
    const isGateway = request.headers.accept?.includes(EVENT_STREAM) === true;
    if (request.kind !== 'watch' || (isGateway && options.gateway !== true)) return plain(request);
    const isLog = request.headers.accept === PLAIN_TEXT;
    const protocols = isLog ? [BINARY_PROTOCOL] : [];
    return watchOverSocket(
      () => new (Socket as SocketConstructor)(socketURL(request.url), ...protocols),
      { status: 200, headers: isGateway ? { 'content-type': EVENT_STREAM } : {} },
      isLog ? 'bytes' : 'lines',
      () => explainRefusal(plain(request)),
    );
  });
}

/**
 * Presents a socket as a response: an accepted handshake stands for `head`, and the messages are the body. A watch
 * has a line in each message, while those of a log are cut anywhere, even inside a character.
 */
function watchOverSocket(
  connect: () => WebSocketLike,
  head: ResponseHead,
  framing: 'lines' | 'bytes',
  whenRefused: () => Observable<TransportEvent>,
): Observable<TransportEvent> {
  return new Observable((subscriber) => {
    const socket = connect();
    const decoder = new TextDecoder();
    let phase: 'handshake' | 'open' | 'refused' = 'handshake';
    // A failed handshake ends in `error`, in `close` or in both, depending on the runtime.
    const checkHandshake = (): void => {
      if (phase !== 'handshake' || subscriber.closed) return;
      phase = 'refused';
      whenRefused().subscribe(subscriber);
    };

    socket.binaryType = 'arraybuffer';
    socket.addEventListener('open', () => {
      phase = 'open';
      subscriber.next(head);
    });
    socket.addEventListener('message', ({ data }) => {
      const text = typeof data === 'string' ? data : decoder.decode(data as ArrayBuffer, { stream: true });
      subscriber.next(framing === 'bytes' || text.endsWith('\n') ? text : `${text}\n`);
    });
    socket.addEventListener('error', checkHandshake);
    socket.addEventListener('close', ({ code }) => {
      if (phase !== 'open') checkHandshake();
      else if (code === ABNORMAL_CLOSURE) subscriber.error(new KrmError('NETWORK', 'The WebSocket broke.'));
      else subscriber.complete();
    });
    return () => socket.close();
  });
}

/**
 * A browser hides why a handshake failed, so the same watch is asked for plainly, and its refusal stands in.
 * One that is accepted is given up at once: keeping it would use the connection that the socket was to spare.
 */
function explainRefusal(response$: Observable<TransportEvent>): Observable<TransportEvent> {
  return response$.pipe(
    tap((event) => {
      if (typeof event === 'string' || event.status !== 200) return;
      if (event.headers['content-type']?.includes('html')) return;
      const message =
        'The WebSocket handshake failed, though the server accepts the same watch over HTTP. ' +
        "Check that the host's upgrade handler is mounted, that every proxy on the way passes WebSocket upgrades, " +
        "and that the page's origin is allowed.";
      throw new KrmError('NETWORK', message);
    }),
  );
}

/** Resolves a URL as `fetch` would. Older browsers take neither a relative nor an http URL for a socket. */
function socketURL(url: string): string {
  const { document, location } = globalThis as Partial<typeof globalThis>;
  return new URL(url, document?.baseURI ?? location?.href).href.replace(/^http/, 'ws');
}
