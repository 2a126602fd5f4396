import { type HttpHandler, http } from 'msw';
import { KrmError } from '../api/error.js';
import { proxyBase } from '../api/kubernetes/urls.js';
import type { FakeCluster } from './fake-cluster.js';

/** Options of `fakeClusterHandlers`. */
export interface FakeClusterHandlersOptions {
  /** Where the page expects the Kubernetes API: a URL, or a path under any origin. Default `/k8s`. */
  readonly proxy?: string | undefined;
}

/** msw handlers that answer the Kubernetes API under a proxy path from a fake cluster. */
export function fakeClusterHandlers(
  cluster: FakeCluster,
  { proxy = '/k8s' }: FakeClusterHandlersOptions = {},
): HttpHandler[] {
  const base = proxyBase(proxy);
  if (!/^(https?:\/\/|\/|$)/.test(base)) {
    throw new KrmError('INVALID_ARGUMENT', 'proxy must be a URL, or a path that begins with "/".');
  }
  const isUnderProxy = ({ request }: { request: Request }): boolean => {
    const url = new URL(request.url);
    const root = new URL(`${base}/`, url);
    const below = url.pathname.slice(root.pathname.length);
    return url.href.startsWith(root.href) && /^(api(\/v1(\/|$)|\/?$)|(apis|version)(\/|$))/.test(below);
  };
  // msw turns a rejected resolver into a 500, but a lost response must reach the page as a network error.
  return [http.all(isUnderProxy, ({ request }) => cluster.fetch(request).catch(() => Response.error()))];
}
