import { type Observable, of } from 'rxjs';
import { utf8Bytes } from '../../api/bytes.js';
import type { TransportEvent } from '../../api/http/transport.js';
import type { Refusal } from './refusal.js';

/** A response, as a transport emits it. */
export type Response$ = Observable<TransportEvent>;

/** The headers of every JSON response. */
export const JSON_HEADERS = { 'content-type': 'application/json', 'cache-control': 'no-cache, private' };

/** A whole JSON response. */
export function jsonResponse(status: number, body: unknown, headers: Record<string, string> = {}): Response$ {
  return of({ status, headers: { ...JSON_HEADERS, ...headers } }, `${JSON.stringify(body)}\n`);
}

/** The response that carries a refusal. */
export function refusalResponse({ status }: Refusal, headers: Record<string, string> = {}): Response$ {
  const seconds = status.details?.retryAfterSeconds;
  return jsonResponse(status.code, status, seconds ? { ...headers, 'retry-after': `${seconds}` } : headers);
}

/** One line of a watch. */
export function watchLine(type: string, object: unknown): string {
  return `${JSON.stringify({ type, object })}\n`;
}

/** A watch that is accepted, and then ends with an ERROR event. */
export function inStreamRefusal({ status }: Refusal): Response$ {
  return of({ status: 200, headers: JSON_HEADERS }, watchLine('ERROR', status));
}

/** Warnings as `fetch` shows them: one header, joined by commas. */
export function warningHeaders(warnings: readonly string[]): Record<string, string> {
  if (!warnings.length) return {};
  const quoted = warnings.map((text) => text.replace(/\p{Cc}+/gu, ' ').replace(/["\\]/g, '\\$&'));
  // A header is bytes, so UTF-8 reaches a client as one character for each.
  return { warning: utf8Bytes(quoted.map((text) => `299 - "${text}"`).join(', ')) };
}
