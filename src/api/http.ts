import { type Observable, catchError, defer, identity, throwError, timeout } from 'rxjs';
import { KrmError, toKrmError } from './error.js';
import { type Fetch, fetchTransport } from './fetch-transport.js';
import { type Reauthenticate, repeatAfterSignIn } from './reauthenticate.js';
import { rejectFailures } from './response.js';
import type { RequestKind, Transport, TransportEvent, TransportRequest } from './transport.js';

/** How requests reach the server. */
export interface HttpOptions {
  /** Used in place of the global `fetch`, for example to add a header. */
  readonly fetch?: Fetch | undefined;
  /** Used in place of `fetch` altogether. */
  readonly transport?: Transport | undefined;
  /** Called after a 401, once for all sources that share this function. The request is then repeated. */
  readonly reauthenticate?: Reauthenticate | undefined;
}

/** Sends a request and emits a successful response. Every failure is a `KrmError`. */
export type Http = (request: TransportRequest, stillWanted?: () => boolean) => Observable<TransportEvent>;

// Above the API server's slowest honest start, and short enough to notice a dead link within a minute.
const SILENCE_MS = 30_000;

// A quiet watch is normal once it has headers. Reads and writes are timed as a whole by their caller.
const SILENCE_LIMITS: Partial<Record<RequestKind, { first: number } | { each: number }>> = {
  list: { each: SILENCE_MS },
  probe: { each: SILENCE_MS },
  watch: { first: SILENCE_MS },
};

/** Binds a transport and a login into one `Http`. */
export function createHttp(options: HttpOptions): Http {
  const transport = options.transport ?? fetchTransport(options.fetch);
  return (request, stillWanted) => {
    const limit = SILENCE_LIMITS[request.kind];
    const hint = request.kind === 'watch' ? ' A proxy may be buffering the watch.' : '';
    return defer(() => transport(request)).pipe(
      rejectFailures(request),
      // A refusal emits nothing here, so one whose body never ends runs into the limit too.
      limit ? timeout({ ...limit, with: () => noAnswerWithin(SILENCE_MS, hint) }) : identity,
      catchError((error: unknown) => throwError(() => toKrmError(error))),
      repeatAfterSignIn(options.reauthenticate, stillWanted),
    );
  };
}

/** A GET that asks for JSON. */
export function getRequest(kind: RequestKind, url: string, accept = 'application/json'): TransportRequest {
  return { kind, method: 'GET', url, headers: { accept } };
}

/** Fails with `TIMEOUT`. */
export function noAnswerWithin(ms: number, hint = ''): Observable<never> {
  return throwError(() => new KrmError('TIMEOUT', `The server did not answer within ${ms / 1000} s.${hint}`));
}
