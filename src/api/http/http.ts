import {
  type MonoTypeOperatorFunction,
  type Observable,
  catchError,
  connect,
  defer,
  filter,
  identity,
  ignoreElements,
  merge,
  throwError,
  timeout,
} from 'rxjs';
import { KrmError, toKrmError } from '../error.js';
import type { KnownKeys } from '../near-miss.js';
import { type Fetch, fetchTransport } from './fetch-transport.js';
import { type Reauthenticate, repeatAfterSignIn } from './reauthenticate.js';
import { rejectFailures } from './response.js';
import type { RequestKind, Transport, TransportEvent, TransportRequest } from './transport.js';

/** How requests reach the server. */
export interface HttpOptions {
  /**
   * Used in place of the global `fetch`, for example to add a header. A bug in it looks like a broken connection: the
   * `NETWORK` error has what was thrown as its `cause`.
   */
  readonly fetch?: Fetch | undefined;
  /** Used in place of `fetch` altogether. The option `fetch` is then ignored. */
  readonly transport?: Transport | undefined;
  /**
   * Renews the sign-in after a 401. The request is then repeated once. Without it, or after a second 401, a watch is
   * `terminal`.
   */
  readonly reauthenticate?: Reauthenticate | undefined;
}

/** The keys of `HttpOptions`, for the near-miss check. */
export const HTTP_KEYS: KnownKeys<HttpOptions> = {
  fetch: 'function',
  transport: 'function',
  reauthenticate: 'function',
};

/** Sends a request and emits a successful response. Every failure is a `KrmError`. */
export type Http = (request: TransportRequest, stillWanted?: () => boolean) => Observable<TransportEvent>;

// Above the API server's slowest honest start, and short enough to notice a dead link within a minute.
const SILENCE_MS = 30_000;

// The API server gives itself 60 s for a list, and sends nothing until it has read a whole page.
const LIST_START_MS = 65_000;

/** The transport that some options ask for. */
export function transportOf({ transport, fetch }: HttpOptions): Transport {
  return transport ?? fetchTransport(fetch);
}

/** Binds a transport and a login into one `Http`. */
export function createHttp(options: HttpOptions): Http {
  const transport = transportOf(options);
  return (request, stillWanted) => {
    return defer(() => transport(request)).pipe(
      rejectFailures(request),
      // A refusal emits nothing here, so one whose body never ends runs into the limit too.
      failOnSilence(request.kind),
      catchError((error: unknown) => throwError(() => toKrmError(error))),
      repeatAfterSignIn(options.reauthenticate, stillWanted),
    );
  };
}

function failOnSilence(kind: RequestKind): MonoTypeOperatorFunction<TransportEvent> {
  switch (kind) {
    case 'list':
      return failOnSilentList;
    case 'probe':
      return timeout({ each: SILENCE_MS, with: () => noAnswerWithin(SILENCE_MS) });
    case 'watch':
      // A quiet watch is normal once it has headers.
      return timeout({
        first: SILENCE_MS,
        with: () => noAnswerWithin(SILENCE_MS, ' A proxy may be buffering the watch.'),
      });
    default:
      // Reads and writes are timed as a whole by their caller.
      return identity;
  }
}

/** Only the body is timed, since a proxy may send the headers long before its first byte. */
function failOnSilentList(response$: Observable<TransportEvent>): Observable<TransportEvent> {
  return response$.pipe(
    connect((events$) => {
      const silence$ = events$.pipe(
        filter((event) => typeof event === 'string'),
        timeout({
          first: LIST_START_MS,
          each: SILENCE_MS,
          with: ({ seen }) => noAnswerWithin(seen ? SILENCE_MS : LIST_START_MS),
        }),
        ignoreElements(),
      );
      return merge(silence$, events$);
    }),
  );
}

/** A GET that asks for JSON. */
export function getRequest(kind: RequestKind, url: string, accept = 'application/json'): TransportRequest {
  return { kind, method: 'GET', url, headers: { accept } };
}

/** Fails with `TIMEOUT`. */
export function noAnswerWithin(ms: number, hint = ''): Observable<never> {
  return throwError(() => new KrmError('TIMEOUT', `The server did not answer within ${ms / 1000} s.${hint}`));
}
