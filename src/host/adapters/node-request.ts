import type { IncomingMessage } from 'node:http';
import type { Exchange } from '../shared/exchange.js';

/** Express strips a mount path from `url` but not from an upgrade's. With the original, both ways of mounting work. */
export function urlOf(request: IncomingMessage): string {
  return (request as { originalUrl?: string }).originalUrl ?? request.url ?? '';
}

/** The half of an exchange that a plain request and an upgrade have in common. */
export function requestSide(
  request: IncomingMessage,
): Pick<Exchange, 'original' | 'method' | 'host' | 'encrypted' | 'header' | 'body'> {
  const { headers } = request;
  return {
    original: request,
    method: request.method ?? '',
    host: String(headers.host ?? headers[':authority']),
    encrypted: 'encrypted' in request.socket,
    header: (name) => headers[name]?.toString(),
    body: () => (request.readableDidRead || request.readableEnded ? undefined : request),
  };
}
