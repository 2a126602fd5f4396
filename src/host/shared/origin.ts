import type { IncomingMessage } from 'node:http';
import { invalidOption } from './option-checks.js';
import { refusal } from './refusal.js';

/**
 * Throws a refusal for a write or an upgrade that another site could have caused. Without `origins`, the
 * page must come from the host that the request names.
 */
export function checkOrigin(request: IncomingMessage, origins?: readonly string[]): void {
  const { origin, cookie } = request.headers;
  if (origin === undefined) {
    if (cookie === undefined) return;
    throw refusal(403, 'A request that carries a cookie must name its Origin.');
  }
  if (origins ? origins.includes(origin) : isOwnOrigin(request, origin)) return;
  throw refusal(
    403,
    "The request's Origin is not this site. Behind a reverse proxy, set the host's origins.",
  );
}

function isOwnOrigin({ headers, socket }: IncomingMessage, origin: string): boolean {
  const host = String(headers.host ?? headers[':authority']).toLowerCase();
  // A plain socket may lie behind a proxy that ends TLS, so only an encrypted one settles the scheme.
  return origin === `https://${host}` || (origin === `http://${host}` && !('encrypted' in socket));
}

/** Throws unless each entry is written as a browser writes an Origin. */
export function checkOriginList(origins: readonly string[] = []): void {
  const isOrigin = (entry: string): boolean => URL.canParse(entry) && new URL(entry).origin === entry;
  if (Array.isArray(origins) && origins.every(isOrigin)) return;
  const message = 'origins must be a list such as ["https://app.example"], with no path or final slash.';
  throw invalidOption(message);
}
