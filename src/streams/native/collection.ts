import type { Observable } from 'rxjs';
import { type HttpOptions, createHttp, getRequest, transportOf } from '../../api/http/http.js';
import type { Reauthenticate } from '../../api/http/reauthenticate.js';
import type { JsonParser } from '../../api/http/response.js';
import type { Transport, TransportEvent } from '../../api/http/transport.js';
import { withQuery } from '../../api/kubernetes/urls.js';
import { checkNumbers } from '../../api/options.js';
import type { Keys } from '../../json/path.js';
import { checkOmit } from './omit.js';
import { parserOmitting } from './skip-managed-fields.js';

/** What a list or a watch needs to know about its collection. */
export interface Collection {
  readonly url: string;
  readonly transport: Transport;
  readonly reauthenticate: Reauthenticate | undefined;
  readonly pageSize: number;
  readonly omit: readonly Keys[];
  readonly parseItem: JsonParser;
  readonly parseFrame: JsonParser;
}

interface CollectionOptions extends HttpOptions {
  readonly pageSize?: number | undefined;
  readonly omit?: readonly Keys[] | undefined;
  readonly parse?: JsonParser | undefined;
}

/** The parameters of a request. Empty ones are left out. */
export type Query = Parameters<typeof withQuery>[1];

/** The collection at a URL, as a source's options reach it. */
export function collectionAt(url: string, options: CollectionOptions): Collection {
  const { reauthenticate, pageSize = 500, parse } = options;
  const transport = transportOf(options);
  checkNumbers({ pageSize }, 1);
  const omit = checkOmit(options.omit);
  const parseItem = parse ?? parserOmitting(omit, []);
  const parseFrame = parse ?? parserOmitting(omit, ['object']);
  return { url, transport, reauthenticate, pageSize, omit, parseItem, parseFrame };
}

/** Sends a GET for the collection with further parameters. */
export function requestCollection(
  collection: Collection,
  kind: 'list' | 'watch' | 'probe',
  query: Query,
): Observable<TransportEvent> {
  return createHttp(collection)(getRequest(kind, withQuery(collection.url, query)));
}
