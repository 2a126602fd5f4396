import type { Observable } from 'rxjs';
import { HTTP_KEYS, type HttpOptions, createHttp } from '../../api/http/http.js';
import type { KrmObject, Resource } from '../../api/kubernetes/object.js';
import { refuseNearMisses } from '../../api/near-miss.js';
import type { StreamEvent } from '../events.js';
import { connectOnce } from './gateway-connection.js';
import { RETRY_KEYS, type RetryOptions, reconnectWithBackoff } from '../operators/reconnect-with-backoff.js';
import { staySignedIn } from '../operators/stay-signed-in.js';

/** Options of a gateway stream. */
export interface ResourceStreamOptions extends HttpOptions, RetryOptions {}

/**
 * Follows a gateway's stream, and recovers from every failure that can be recovered from. Each connection begins with
 * a snapshot. It is cold: each subscription has a stream of its own, which ends on unsubscribe.
 *
 * `reauthenticate` runs whenever the gateway answers `UNAUTHENTICATED`, also hours into a stream. The stream is
 * `terminal` only if the renewed sign-in is refused outright.
 *
 * @example
 * ```ts
 * import { connectResourceStream, resourceStreamURL } from 'krm-rx';
 *
 * const url = resourceStreamURL('/resource-stream/v1', { version: 'v1', resource: 'secrets', namespace: 'app' });
 * connectResourceStream(url).subscribe((event) => {
 *   if (event.type === 'modified') console.log(event.object.metadata.name, event.redacted);
 * });
 * ```
 */
export function connectResourceStream<T extends Resource = KrmObject>(
  streamURL: string,
  options: ResourceStreamOptions = {},
): Observable<StreamEvent<T>> {
  refuseNearMisses('the options of a gateway stream', options, { ...HTTP_KEYS, ...RETRY_KEYS });
  // A gateway refuses inside a 200, so the sign-in is renewed above the events and not below them.
  const { reauthenticate, ...transport } = options;
  return connectOnce(createHttp(transport), streamURL).pipe(
    staySignedIn(reauthenticate),
    reconnectWithBackoff(options),
  ) as Observable<StreamEvent<T>>;
}
