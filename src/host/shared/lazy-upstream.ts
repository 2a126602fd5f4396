import { invalidOption } from './option-checks.js';
import { type Upstream, isUpstream } from './upstream.js';

/**
 * Gives the cluster at the first request, so that a server's code loads where there are no credentials, as in
 * Angular's build. If it fails, that request gets a 502, the cause goes to `onError`, and the next request calls it
 * again.
 *
 * @example
 * ```ts
 * import { type LazyUpstream, kubeconfigUpstream } from 'krm-rx/host';
 *
 * export const upstream: LazyUpstream = () => kubeconfigUpstream({ file: '/etc/console/kubeconfig' });
 * ```
 */
export type LazyUpstream = () => Upstream | Promise<Upstream>;

// A proxy and a gateway that are given one function share its upstream, and so its sockets and their limit.
const known = new WeakMap<LazyUpstream, Upstream>();

/** The upstream that an option stands for, or nothing when it is neither an upstream nor a function. */
export function upstreamFrom(given: Upstream | LazyUpstream | undefined): Upstream | undefined {
  if (isUpstream(given)) return given;
  if (typeof given !== 'function') return undefined;
  const upstream = known.get(given) ?? onDemand(given);
  known.set(given, upstream);
  return upstream;
}

function onDemand(lazy: LazyUpstream): Upstream {
  let loading: Promise<Upstream> | undefined;
  const load = async (): Promise<Upstream> => {
    const upstream = await lazy();
    if (isUpstream(upstream)) return upstream;
    throw invalidOption('The upstream function must return an upstream, such as that of kubeconfigUpstream.');
  };
  return {
    kind: 'Upstream',
    async send(request, actor, signal) {
      loading ??= load().catch((error: unknown) => {
        loading = undefined;
        throw error;
      });
      const upstream = await loading;
      // A write that timed out meanwhile must not land long after it was given up.
      signal.throwIfAborted();
      return upstream.send(request, actor, signal);
    },
  };
}
