import { type Observable, timeout } from 'rxjs';
import { type Http, getRequest, noAnswerWithin } from '../../api/http/http.js';
import { PLAIN_TEXT, type TransportEvent } from '../../api/http/transport.js';
import { withQuery } from '../../api/kubernetes/urls.js';
import { httpRead } from '../../streams/http-operations.js';

/** The parameters of the log subresource. */
export interface LogQuery {
  readonly container?: string | undefined;
  readonly tailLines?: number | undefined;
  readonly sinceSeconds?: number | undefined;
  readonly sinceTime?: string | undefined;
  readonly previous?: boolean | undefined;
}

/** The requests about one Pod. Each subscription sends one. */
export interface LogRequests {
  readonly pod$: Observable<unknown>;
  /** What the log holds now. */
  readonly read: (query: LogQuery) => Observable<TransportEvent>;
  /** The same, and then what is added. It fails with `TIMEOUT` when it has been quiet for long. */
  readonly follow: (query: LogQuery) => Observable<TransportEvent>;
}

// The API server takes 30 s to give up on a kubelet, and its answer says more than ours.
const SILENCE_MS = 45_000;

/** Binds the requests about a Pod to its URL. */
export function logRequests(http: Http, podURL: string): LogRequests {
  const unlessSilent = <T>(response$: Observable<T>): Observable<T> =>
    response$.pipe(timeout({ each: SILENCE_MS, with: () => noAnswerWithin(SILENCE_MS) }));
  const send = (kind: 'read' | 'watch', { previous, ...query }: LogQuery): Observable<TransportEvent> => {
    const flags = { previous: previous ? 'true' : '', follow: kind === 'watch' ? 'true' : '' };
    const url = withQuery(`${podURL}/log`, { timestamps: 'true', ...query, ...flags });
    return unlessSilent(http(getRequest(kind, url, PLAIN_TEXT)));
  };
  return {
    pod$: unlessSilent(httpRead(http, podURL)),
    read: (query) => send('read', query),
    follow: (query) => send('watch', query),
  };
}
