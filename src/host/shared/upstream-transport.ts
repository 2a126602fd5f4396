import { Observable } from 'rxjs';
import type { Transport, TransportEvent } from '../../api/http/transport.js';
import type { Actor } from './identity.js';
import { type Upstream, sendUpstream } from './upstream.js';

/** The core's `Transport` on an upstream, as one actor. URLs start at the API server's root: `proxy` is ''. */
export function upstreamTransport(upstream: Upstream, actor: Actor): Transport {
  return ({ method, url, headers, body }) =>
    new Observable<TransportEvent>((subscriber) => {
      const abort = new AbortController();
      const relay = async (): Promise<void> => {
        const response = await sendUpstream(
          upstream,
          { method, path: url, headers, body },
          actor,
          abort.signal,
        );
        subscriber.next({ status: response.status, headers: response.headers });
        for await (const text of response.body.setEncoding('utf8')) subscriber.next(text as string);
      };
      relay().then(
        () => subscriber.complete(),
        (error: unknown) => subscriber.error(error),
      );
      return () => abort.abort();
    });
}
