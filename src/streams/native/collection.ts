import { getRequest, type Http } from '../../api/http/http.js';
import type { JsonParser } from '../../api/http/response.js';
import type { TransportEvent } from '../../api/http/transport.js';
import { withQuery } from '../../api/kubernetes/urls.js';
import type { Observable } from 'rxjs';

/** What the steps of a native watch need to know about their collection. */
export interface Collection {
  readonly url: string;
  readonly http: Http;
  readonly pageSize: number;
  readonly random: () => number;
  readonly parse: JsonParser | undefined;
}

/** Sends a GET for the collection with further parameters. */
export function requestCollection(
  { url, http }: Collection,
  kind: 'list' | 'watch' | 'probe',
  query: Parameters<typeof withQuery>[1],
): Observable<TransportEvent> {
  return http(getRequest(kind, withQuery(url, query)));
}
