import {
  HttpBackend,
  HttpClient,
  HttpContext,
  HttpContextToken,
  HttpErrorResponse,
  type HttpEvent,
  HttpHandler,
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
import type { HttpOptions } from '../../api/http/http.js';
import type { RequestKind, Transport, TransportEvent, TransportRequest } from '../../api/http/transport.js';
import { outsideZone } from '../zone.js';
import { Attempt } from './attempt.js';

/** Tells an interceptor why this library makes a request. It is `undefined` on the app's own requests. */
export const KRM_REQUEST_KIND = /* @__PURE__ */ new HttpContextToken<RequestKind | undefined>(
  () => undefined,
);

type Send = (request: HttpRequest<unknown>) => Observable<HttpEvent<unknown>>;

const SEND = /* @__PURE__ */ new HttpContextToken<Send | undefined>(() => undefined);

// A buffering proxy holds back a quiet watch's headers. The app is unstable while interceptors wait for them.
const HELD_BACK_MS = 5000;

const diverted = /* @__PURE__ */ new WeakSet<HttpBackend>();

/**
 * Makes transports whose requests pass the app's interceptors. Those see the status and headers of a response,
 * while its body streams past them: Angular's own backends would keep all of it, and hold the app unstable
 * until it ends. `mayStillSend` is asked after the interceptors, which may have waited for a new token.
 */
export function injectInterceptedTransport(options: HttpOptions): (mayStillSend: () => boolean) => Transport {
  const client = inject(HttpClient);
  const zone = inject(NgZone);
  divert(injectLastBackend());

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

/** Under `withRequestsMadeViaParent()`, the backend is the parent's chain of interceptors. */
function injectLastBackend(): HttpBackend {
  const backend = inject(HttpBackend);
  const viaParent = backend === inject(HttpHandler, { skipSelf: true, optional: true });
  return viaParent ? inject(HttpBackend, { skipSelf: true }) : backend;
}

/** Wraps the backend in place. A provider could not reach the one it replaces, and would depend on its order. */
function divert(backend: HttpBackend): void {
  if (diverted.has(backend)) return;
  diverted.add(backend);
  const handle: Send = backend.handle.bind(backend);
  backend.handle = (request: HttpRequest<unknown>) => (request.context.get(SEND) ?? handle)(request);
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
  options: HttpOptions,
): Observable<TransportEvent> {
  const credentials = request.withCredentials
    ? 'include'
    : (request.credentials as RequestCredentials | undefined);
  const transport =
    options.transport ??
    fetchTransport((url, init) =>
      (options.fetch ?? fetch)(url, { ...init, ...(credentials && { credentials }) }),
    );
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
