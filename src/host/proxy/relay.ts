import { pipeline } from 'node:stream/promises';
import type { Exchange, HeaderMap } from '../shared/exchange.js';
import { UNCACHED } from '../shared/refusal.js';
import type { UpstreamResponse } from '../shared/upstream.js';
import { type Route, isLog } from './route.js';

// Accept carries the metadata-only and table forms. No cookie, credential or impersonation header passes.
const REQUEST_HEADERS = ['accept', 'accept-encoding'];
const RESPONSE_HEADERS = ['content-type', 'content-encoding', 'retry-after', 'warning', 'audit-id'];

// An aggregated API could answer with a page, which would otherwise run in the application's origin.
const INERT = { 'content-security-policy': "default-src 'none'; sandbox" };

function pick(names: readonly string[], valueOf: (name: string) => string | undefined): HeaderMap {
  return Object.fromEntries(
    names.flatMap((name) => {
      const value = valueOf(name);
      return value === undefined ? [] : [[name, value]];
    }),
  );
}

/** The browser's headers that go upstream. Only discovery is revalidated, since nothing else is cached. */
export function requestHeaders(exchange: Exchange, verb: string): HeaderMap {
  if (exchange.isWebSocket) {
    // Messages are lines of text, which rules out compression and protobuf.
    const accept = exchange.header('accept') ?? '';
    return { accept: /^application\/json[^,]*$/.test(accept) ? accept : 'application/json' };
  }
  const names = verb === 'discover' ? [...REQUEST_HEADERS, 'if-none-match'] : REQUEST_HEADERS;
  return pick(names, (name) => exchange.header(name));
}

/** The headers that the browser gets with the cluster's answer. */
function responseHeaders({ status, headers }: UpstreamResponse, route: Route): HeaderMap {
  const { verb } = route;
  const passed = { ...pick(RESPONSE_HEADERS, (name) => headers[name]), ...UNCACHED, ...INERT };
  // no-transform keeps compression middleware from holding events back, and the other header does so for nginx.
  if (verb === 'watch' || isLog(route))
    return { ...passed, 'cache-control': 'no-store, no-transform', 'x-accel-buffering': 'no' };
  if (verb !== 'discover' || status >= 400) return passed;
  // An OpenAPI document is large, and never changes under its hash.
  const lifetime = headers['cache-control']?.includes('immutable')
    ? 'max-age=31536000, immutable'
    : 'no-cache';
  const caching = { 'cache-control': `private, ${lifetime}`, vary: 'Accept, Accept-Encoding' };
  return { ...passed, ...(headers.etag && { etag: headers.etag }), ...caching };
}

/**
 * Firefox and Vite's proxy hold a response's headers until its first byte, so an accepted watch starts with a
 * blank line. Readers of JSON skip it, but it would corrupt compressed bytes or protobuf.
 */
function takesBlankLine({ status, headers }: UpstreamResponse): boolean {
  const isJson = /^application\/json(;|$)/.test(headers['content-type'] ?? '');
  return status === 200 && isJson && headers['content-encoding'] === undefined;
}

/** Streams an answer unparsed, at the browser's pace. When either side breaks off, the other is cut too. */
export async function relay(answer: UpstreamResponse, exchange: Exchange, route: Route): Promise<void> {
  const drop = (): void => void answer.body.destroy();
  exchange.gone.addEventListener('abort', drop);
  try {
    if (exchange.gone.aborted) return;
    const output = exchange.start(
      answer.status,
      responseHeaders(answer, route),
      isLog(route) ? 'bytes' : 'lines',
    );
    if (route.verb === 'watch' && !exchange.isWebSocket && takesBlankLine(answer)) output.write('\n');
    await pipeline(answer.body, output).catch(() => undefined);
  } finally {
    drop();
  }
}
