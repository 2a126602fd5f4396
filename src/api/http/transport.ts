import type { Observable } from 'rxjs';
import { getInternal, internalKey, setInternal } from '../internals.js';

/** Why a request is made. A followed log is a `watch`. More kinds may be added. */
export type RequestKind = 'list' | 'watch' | 'probe' | 'read' | 'write';

/** One HTTP request. */
export interface TransportRequest {
  readonly kind: RequestKind;
  readonly method: 'GET' | 'PATCH' | 'POST' | 'DELETE';
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

/** The status line and headers of a response. Header names are lowercase. */
export interface ResponseHead {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | undefined>>;
}

/** The head of a response, or a piece of its body as text. */
export type TransportEvent = ResponseHead | string;

/**
 * All I/O goes through one function of this type. Each subscription sends the request once, emits the head,
 * whatever its status, then the body as it arrives, and completes. It errors when the network fails, and
 * unsubscribing aborts the request.
 *
 * A transport that uses no Promises makes a store, recovery included, run in RxJS virtual time. The test kit has one.
 */
export type Transport = (request: TransportRequest) => Observable<TransportEvent>;

/** The `Accept` header of a log. The API server refuses `text/plain` alone, though that is what it sends. */
export const PLAIN_TEXT = 'text/plain, */*';

/** The WebSocket subprotocol of a log. Offered none, the API server answers with an empty one, which Chromium refuses. */
export const BINARY_PROTOCOL = 'binary.k8s.io';

const PROMPT_HEADERS = /* @__PURE__ */ internalKey<true>('prompt-headers');

/** Marks a transport that hears at once when a watch is accepted, so that its silence means that none was. */
export function withPromptHeaders(transport: Transport): Transport {
  return setInternal(transport, PROMPT_HEADERS, true);
}

/** True for a transport that `withPromptHeaders` has marked. */
export function neverHoldsHeaders(transport: Transport): boolean {
  return getInternal(transport, PROMPT_HEADERS) ?? false;
}
