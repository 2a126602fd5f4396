import {
  type MonoTypeOperatorFunction,
  type Observable,
  catchError,
  defer,
  identity,
  throwError,
  timeout,
} from 'rxjs';
import { KrmError, toKrmError } from '../error.js';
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

/** Binds a transport and a login into one `Http`. */
export function createHttp(options: HttpOptions): Http {
  const transport = options.transport ?? fetchTransport(options.fetch);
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
  // Reads and writes are timed as a whole by their caller, and a quiet watch is normal once it has headers.
  if (kind === 'read' || kind === 'write') return identity;
  return kind === 'watch'
    ? timeout({
        first: SILENCE_MS,
        with: () => noAnswerWithin(SILENCE_MS, ' A proxy may be buffering the watch.'),
      })
    : timeout({ each: SILENCE_MS, with: () => noAnswerWithin(SILENCE_MS) });
}

/** A GET that asks for JSON. */
export function getRequest(kind: RequestKind, url: string, accept = 'application/json'): TransportRequest {
  return { kind, method: 'GET', url, headers: { accept } };
}

/** Fails with `TIMEOUT`. */
export function noAnswerWithin(ms: number, hint = ''): Observable<never> {
  return throwError(() => new KrmError('TIMEOUT', `The server did not answer within ${ms / 1000} s.${hint}`));
}
