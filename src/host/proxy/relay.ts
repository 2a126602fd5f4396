import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { UNCACHED } from '../shared/refusal.js';
import type { UpstreamResponse } from '../shared/upstream.js';

type HeaderMap = Record<string, string>;

// Accept carries the metadata-only and table forms. No cookie, credential or impersonation header passes.
const REQUEST_HEADERS = ['accept', 'accept-encoding'];
const RESPONSE_HEADERS = ['content-type', 'content-encoding', 'retry-after', 'warning', 'audit-id'];

// An aggregated API could answer with a page, which would otherwise run in the application's origin.
const INERT = { 'content-security-policy': "default-src 'none'; sandbox" };

function pick(headers: Readonly<Record<string, unknown>>, names: readonly string[]): HeaderMap {
  return Object.fromEntries(
    names.flatMap((name) => (typeof headers[name] === 'string' ? [[name, headers[name]]] : [])),
  );
}

/** The browser's headers that go upstream. Only discovery is revalidated, since nothing else is cached. */
export function requestHeaders(request: IncomingMessage, verb: string): HeaderMap {
  return pick(request.headers, verb === 'discover' ? [...REQUEST_HEADERS, 'if-none-match'] : REQUEST_HEADERS);
}

/** The headers that the browser gets with the cluster's answer. */
export function responseHeaders({ status, headers }: UpstreamResponse, verb: string): HeaderMap {
  const passed = { ...pick(headers, RESPONSE_HEADERS), ...UNCACHED, ...INERT };
  // no-transform keeps compression middleware from holding events back, and the other header does so for nginx.
  if (verb === 'watch')
    return { ...passed, 'cache-control': 'no-store, no-transform', 'x-accel-buffering': 'no' };
  if (verb !== 'discover' || status >= 400) return passed;
  // An OpenAPI document is large, and never changes under its hash.
  const lifetime = headers['cache-control']?.includes('immutable')
    ? 'max-age=31536000, immutable'
    : 'no-cache';
  const caching = { 'cache-control': `private, ${lifetime}`, vary: 'Accept, Accept-Encoding' };
  return { ...passed, ...pick(headers, ['etag']), ...caching };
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
export async function relay(
  answer: UpstreamResponse,
  response: ServerResponse,
  verb: string,
  gone: AbortSignal,
): Promise<void> {
  const drop = (): void => void answer.body.destroy();
  gone.addEventListener('abort', drop);
  try {
    if (gone.aborted) return;
    response.writeHead(answer.status, responseHeaders(answer, verb));
    // A client counts a watch as live once it has the headers, and the first event may be minutes away.
    if (verb === 'watch') response.flushHeaders();
    if (verb === 'watch' && takesBlankLine(answer)) response.write('\n');
    await pipeline(answer.body, response).catch(() => undefined);
  } finally {
    drop();
  }
}
