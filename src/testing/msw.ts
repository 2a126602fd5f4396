/**
 * A fake cluster behind the global `fetch`. It needs the package `msw`.
 *
 * @module krm-rx/testing/msw
 */

import { type HttpHandler, http } from 'msw';
import { KrmError } from '../api/error.js';
import { proxyBase } from '../api/kubernetes/urls.js';
import { refuseNearMisses } from '../api/near-miss.js';
import type { FakeCluster } from './fake-cluster.js';
import { isSet } from './request.js';

/** Options of `fakeClusterHandlers`. */
export interface FakeClusterHandlersOptions {
  /** Where the page expects the Kubernetes API: a URL, or a path under any origin. Default `/k8s`. */
  readonly proxy?: string | undefined;
}

/**
 * msw handlers that answer the Kubernetes API under a proxy path from a fake cluster. It needs msw 2.11 or later.
 *
 * @example
 * ```ts
 * import { fakeCluster } from 'krm-rx/testing';
 * import { fakeClusterHandlers } from 'krm-rx/testing/msw';
 * import { setupServer } from 'msw/node';
 *
 * const cluster = fakeCluster();
 * setupServer(...fakeClusterHandlers(cluster, { proxy: '/k8s' })).listen();
 * ```
 */
export function fakeClusterHandlers(
  cluster: FakeCluster,
  options: FakeClusterHandlersOptions = {},
): HttpHandler[] {
  refuseNearMisses('the options of fakeClusterHandlers', options, { proxy: 'string' });
  const base = proxyBase(options.proxy ?? '/k8s');
  if (!/^(https?:\/\/|\/|$)/.test(base)) {
    throw new KrmError('INVALID_ARGUMENT', 'proxy must be a URL, or a path that begins with "/".');
  }
  const isUnderProxy = ({ request }: { request: Request }): boolean => {
    const url = new URL(request.url);
    const root = new URL(`${base}/`, url);
    const below = url.pathname.slice(root.pathname.length);
    return url.href.startsWith(root.href) && /^(api(\/v1(\/|$)|\/?$)|(apis|version)(\/|$))/.test(below);
  };
  const answer = async (request: Request): Promise<Response> => {
    const response = await cluster.fetch(request);
    const isWatch = isSet(new URL(request.url).searchParams.get('watch') ?? undefined);
    return isWatch && response.ok && response.body
      ? new Response(afterEmptyChunk(response.body), response)
      : response;
  };
  // msw turns a rejected resolver into a 500, but a lost response must reach the page as a network error.
  return [http.all(isUnderProxy, ({ request }) => answer(request).catch(() => Response.error()))];
}

/** msw 3 holds a response's headers until its first chunk, so a quiet watch would never be live. */
function afterEmptyChunk(body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  return new ReadableStream<Uint8Array>(
    {
      start: (controller) => controller.enqueue(new Uint8Array()),
      async pull(controller) {
        const { done, value } = await reader.read();
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: (reason) => reader.cancel(reason),
    },
    // An error empties a stream's queue, so reading ahead would lose the events before a broken connection.
    { highWaterMark: 0 },
  );
}
