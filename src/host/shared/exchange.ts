import type { Readable, Writable } from 'node:stream';

/** Headers by lowercase name. */
export type HeaderMap = Readonly<Record<string, string>>;

/** How a WebSocket carries a body: a text message for each line, the default, or binary ones cut anywhere. */
export type Framing = 'lines' | 'bytes';

/** An answer whose body is at hand. */
export interface Reply {
  readonly status: number;
  readonly headers: HeaderMap;
  readonly body?: string;
}

/**
 * One request and the way to answer it, whatever server it came through. Every rule of the host is written
 * against this, and `adapters/` makes one from Node's request, from a Fetch `Request` and from a WebSocket.
 */
export interface Exchange {
  /** The server's own request, which only the application's `authenticate` looks into. */
  readonly original: unknown;
  readonly method: string;
  /** The host and port that the request names. */
  readonly host: string;
  /** True when the request is known to have come over TLS. */
  readonly encrypted: boolean;
  /** True when an answer of 200 completes a WebSocket handshake, and its body is sent as messages. */
  readonly isWebSocket: boolean;
  /** Aborts when the answer has ended, from either side. */
  readonly gone: AbortSignal;
  /** Takes a lowercase name. */
  header(name: string): string | undefined;
  /** The request's body, or nothing when other code has read it already. */
  body(): Readable | undefined;
  /** Answers at once. An answer that has begun is cut instead, so that it cannot pass for whole. */
  send(reply: Reply): void;
  /** Sends an answer's head, and gives the stream for its body, which takes bytes at the client's pace. */
  start(status: number, headers: HeaderMap, framing?: Framing): Writable;
  /** Breaks the answer off, whether or not it has begun. */
  cut(): void;
}
