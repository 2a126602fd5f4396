import { type Observable, defer } from 'rxjs';
import { type HttpOptions, createHttp } from '../../api/http/http.js';
import type { KrmObject, Resource } from '../../api/kubernetes/object.js';
import { checkNumbers } from '../../api/options.js';
import type { JsonParser } from '../../api/http/response.js';
import type { Cursor } from '../operators/checkpoint.js';
import type { Collection } from './collection.js';
import type { StreamEvent } from '../events.js';
import { listInPages } from './list.js';
import { type RetryOptions, reconnectWithBackoff } from '../operators/reconnect-with-backoff.js';
import { relistOn410 } from '../operators/relist-on-410.js';
import { resumeFromCheckpoint } from '../operators/resume-from-checkpoint.js';

/** Options of a native watch. */
export interface NativeWatchOptions extends HttpOptions, RetryOptions {
  /** How many objects one LIST request asks for. Default 500. */
  readonly pageSize?: number | undefined;
  /** @internal Lets a host keep the digits of large integers. */
  readonly parse?: JsonParser | undefined;
}

/**
 * Lists and then watches a collection of the Kubernetes API, and recovers from every failure that can be
 * recovered from. It is cold: each subscription has a watch of its own, which ends on unsubscribe.
 */
export function connectNativeWatch<T extends Resource = KrmObject>(
  collectionURL: string,
  options: NativeWatchOptions = {},
): Observable<StreamEvent<T>> {
  const { pageSize = 500, random = Math.random, parse } = options;
  checkNumbers({ pageSize }, 1);
  const collection: Collection = { url: collectionURL, http: createHttp(options), pageSize, random, parse };
  const reconnect = reconnectWithBackoff(options);

  return defer(() => {
    const cursor: Cursor = {};
    return listInPages(collection).pipe(
      resumeFromCheckpoint(cursor, collection),
      relistOn410(cursor),
      reconnect,
    );
  }) as Observable<StreamEvent<T>>;
}
