import {
  HttpClient,
  HttpContext,
  HttpContextToken,
  HttpErrorResponse,
  type HttpEvent,
  HttpHeaders,
  HttpRequest,
  HttpResponse,
} from '@angular/common/http';
import { NgZone, inject } from '@angular/core';
import {
  NEVER,
  type Observable,
  catchError,
  defaultIfEmpty,
  defer,
  filter,
  finalize,
  interval,
  mergeMap,
  of,
  take,
  takeUntil,
  throwError,
} from 'rxjs';
import { KrmError } from '../../api/error.js';
import { fetchTransport } from '../../api/http/fetch-transport.js';
import type { RequestKind, Transport, TransportEvent, TransportRequest } from '../../api/http/transport.js';
import { webSocketTransport } from '../../api/http/websocket-transport.js';
import type { KrmOptions } from '../options.js';
import { outsideZone } from '../zone.js';
import { Attempt } from './attempt.js';
import { SEND, type Send, divertRequests } from './divert.js';

/**
 * Tells an interceptor why this library makes a request: `list`, `watch`, `probe`, `read` or `write`. It is `undefined`
 * on the app's own requests. For those of the library:
 *
 * - An interceptor may change the URL, headers and credentials. It must keep the request's `context`. A watch over a
 *   WebSocket carries no headers.
 * - It gets the response's status and headers, and a `null` body. The request ends for it there, so clean up in
 *   `finalize`. It waits about 5 s at most for a watch's headers.
 * - A write is sent again only after a 401. Any other retry is given the first attempt's answer.
 * - The server's answer stands, whatever an interceptor maps it to. A caching interceptor must skip these requests.
 *
 * @example
 * ```ts
 * import type { HttpInterceptorFn } from '@angular/common/http';
 * import { KRM_REQUEST_KIND } from 'krm-rx/angular';
 * import { finalize } from 'rxjs';
 *
 * declare const spinner: { show(): void; hide(): void };
 *
 * const showProgress: HttpInterceptorFn = (request, next) => {
 *   if (request.context.get(KRM_REQUEST_KIND) === 'watch') return next(request);
 *   spinner.show();
 *   return next(request).pipe(finalize(() => spinner.hide()));
 * };
 * ```
 */
export const KRM_REQUEST_KIND = /* @__PURE__ */ new HttpContextToken<RequestKind | undefined>(
  () => undefined,
);

// A buffering proxy holds back a quiet watch's headers. The app is unstable while interceptors wait for them.
const HELD_BACK_MS = 5000;

/**
 * Makes transports whose requests pass the app's interceptors. Those see the status and headers of a response,
 * while its body streams past them: Angular's own backends would keep all of it, and hold the app unstable
 * until it ends. `mayStillSend` is asked after the interceptors, which may have waited for a new token.
 */
export function injectInterceptedTransport(options: KrmOptions): (mayStillSend: () => boolean) => Transport {
  const client = inject(HttpClient);
  const zone = inject(NgZone);
  const checkDiverted = divertRequests(options.patchBackend ?? true);

  return (mayStillSend) => (original) =>
    defer(() => {
      let attempt: Attempt | undefined;
      let ended = false;
      const send: Send = (request) =>
        defer(() => {
          // Only a 401 proves that a write was not made. After anything else, a retry hears the first answer.
          if (attempt && original.kind === 'write' && attempt.head?.status !== 401)
            return report(attempt, request);
          if (ended || !mayStillSend())
            throw new KrmError('DISCONNECTED', 'The request is no longer wanted.');
          attempt?.abort();
          attempt = new Attempt(dispatch(request, original, options).pipe(outsideZone(zone)));
          return report(attempt, request);
        });

      const isHeldBack = (): boolean => original.kind === 'watch' && attempt?.unanswered === true;

      const intercepted$ = client.request(toHttpRequest(original, send)).pipe(
        checkDiverted,
        filter((event) => event instanceof HttpResponse),
        // An interceptor that reads its token from a store never completes, and sends again at the next token.
        take(1),
        takeUntil(original.kind === 'watch' ? interval(HELD_BACK_MS).pipe(filter(isHeldBack)) : NEVER),
      );
      return intercepted$.pipe(
        defaultIfEmpty(undefined),
        catchError((error: unknown) => of(error)),
        // The server's answer stands, whatever an interceptor has made of it.
        mergeMap((result) =>
          attempt && (attempt.head ?? isHeldBack()) ? attempt.response$ : withoutServer(result, attempt),
        ),
        finalize(() => {
          ended = true;
          attempt?.abort();
        }),
      );
    }).pipe(outsideZone(zone));
}

function toHttpRequest(
  { kind, method, url, headers, body }: TransportRequest,
  send: Send,
): HttpRequest<unknown> {
  return new HttpRequest(method, url, body ?? null, {
    headers: new HttpHeaders({ ...headers }),
    context: new HttpContext().set(KRM_REQUEST_KIND, kind).set(SEND, send),
    responseType: 'text',
    transferCache: false,
  });
}

/** Sends a request with the address, headers, body and credentials that the interceptors left it with. */
function dispatch(
  request: HttpRequest<unknown>,
  original: TransportRequest,
  options: KrmOptions,
): Observable<TransportEvent> {
  const credentials = request.withCredentials
    ? 'include'
    : (request.credentials as RequestCredentials | undefined);
  const plain =
    options.transport ??
    fetchTransport((url, init) =>
      (options.fetch ?? fetch)(url, { ...init, ...(credentials && { credentials }) }),
    );
  const transport = options.webSockets ? webSocketTransport({ transport: plain, gateway: true }) : plain;
  const body = request.serializeBody();
  return defer(() =>
    transport({
      ...original,
      url: request.urlWithParams,
      headers: plainHeaders(request.headers),
      ...(typeof body === 'string' && { body }),
    }),
  );
}

/** An attempt's head, as interceptors expect it. */
function report(
  { head$ }: Attempt,
  { urlWithParams: url }: HttpRequest<unknown>,
): Observable<HttpEvent<unknown>> {
  return head$.pipe(
    catchError((error: unknown) => throwError(() => new HttpErrorResponse({ error, status: 0, url }))),
    mergeMap(({ status, headers }) => {
      const init = { status, url, headers: new HttpHeaders(headers as Record<string, string>) };
      return status >= 200 && status < 300
        ? of(new HttpResponse(init))
        : throwError(() => new HttpErrorResponse(init));
    }),
  );
}

/** The response when the server gave none: the failure, or what an interceptor answered in its place. */
function withoutServer(result: unknown, attempt: Attempt | undefined): Observable<TransportEvent> {
  const failed = result instanceof HttpErrorResponse;
  if (attempt || !(failed || result instanceof HttpResponse) || !result.status) {
    return throwError((): unknown => (failed ? result.error : result));
  }
  const body: unknown = failed ? (result.error ?? '') : result.body;
  if (body === null) {
    const message =
      'An interceptor answered without a body. A cache must skip requests with a KRM_REQUEST_KIND.';
    return throwError(() => new KrmError('UNEXPECTED_RESPONSE', message));
  }
  const head = { status: result.status, headers: plainHeaders(result.headers) };
  return of(head, typeof body === 'string' ? body : JSON.stringify(body));
}

function plainHeaders(headers: HttpHeaders): Record<string, string> {
  return Object.fromEntries(
    headers.keys().map((name) => [name.toLowerCase(), headers.getAll(name)?.join(', ') ?? '']),
  );
}
