import type { Exchange } from './exchange.js';
import { invalidOption } from './option-checks.js';
import { refusal } from './refusal.js';

const LOOPBACK = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;

/**
 * Throws a refusal for a write or an upgrade that another site could have caused. Without `origins`, the
 * page must come from the host that the request names, or from a development server that relays to it.
 */
export function checkOrigin(exchange: Exchange, origins?: readonly string[]): void {
  const origin = exchange.header('origin');
  if (origin === undefined) {
    if (exchange.header('cookie') === undefined) return;
    throw refusal(403, 'A request that carries a cookie must name its Origin.');
  }
  if (origins ? origins.includes(origin) : isOwnOrigin(exchange, origin)) return;
  throw refusal(
    403,
    "The request's Origin is not this site. Behind a reverse proxy, set the host's origins.",
  );
}

function isOwnOrigin(exchange: Exchange, origin: string): boolean {
  // Vite's proxy rewrites Host. Any site that relays is "same-origin" to its browser, so only a local one counts.
  if (exchange.header('sec-fetch-site') === 'same-origin' && LOOPBACK.test(origin)) return true;
  const host = exchange.host.toLowerCase();
  // A plain socket may lie behind a proxy that ends TLS, so only an encrypted one settles the scheme.
  return origin === `https://${host}` || (origin === `http://${host}` && !exchange.encrypted);
}

/** Throws unless each entry is written as a browser writes an Origin. */
export function checkOriginList(origins: readonly string[] = []): void {
  const isOrigin = (entry: string): boolean => URL.canParse(entry) && new URL(entry).origin === entry;
  if (Array.isArray(origins) && origins.every(isOrigin)) return;
  const message = 'origins must be a list such as ["https://app.example"], with no path or final slash.';
  throw invalidOption(message);
}
