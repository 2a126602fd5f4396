import { KrmError } from '../api/error.js';
import type { HttpOptions } from '../api/http/http.js';
import { checkNumbers } from '../api/options.js';
import type { Scope } from '../api/kubernetes/scope.js';
import type { EditorOptions } from '../editor/options.js';
import type { StorePoolOptions } from '../store/pool/store-pool.js';
import type { GatewaySourceOptions } from '../streams/gateway/gateway-source.js';
import type { NativeWatchOptions } from '../streams/native/native-watch.js';
import type { RetryOptions } from '../streams/operators/reconnect-with-backoff.js';

/** Options of `provideKrm`. `fetch` and `transport` take effect after the app's interceptors. */
export interface KrmOptions
  extends
    HttpOptions,
    RetryOptions,
    StorePoolOptions,
    Pick<NativeWatchOptions, 'streamingList' | 'presumeLive'> {
  /** Where the Kubernetes API is served, such as `/k8s`. */
  readonly proxy?: string | undefined;
  /** Where the gateway is served, such as `/resource-stream/v1`. */
  readonly gateway?: string | Pick<GatewaySourceOptions, 'url' | 'target' | 'projection'> | undefined;
  /** With both a proxy and a gateway, which scopes use the gateway. By default Secrets do. */
  readonly viaGateway?: ((scope: Scope) => boolean) | undefined;
  /** A signal that names who is signed in. A change clears everything. With `null` or `undefined`, all is idle. */
  readonly identity?: (() => string | number | null | undefined) | undefined;
  /** Options for every editor, or for those of each scope. */
  readonly editor?: EditorOptions | ((scope: Scope) => EditorOptions) | undefined;
  /** How many objects one LIST request asks for. Default 500. */
  readonly pageSize?: number | undefined;
  /** Which lists a server render hands on to the browser. By default all do. Secrets never do. */
  readonly transfer?: ((scope: Scope) => boolean) | undefined;
  /** Whether the browser asks before it unloads a page that has unsaved edits. Default true. */
  readonly warnOnUnload?: boolean | undefined;
}

/** Throws for options under which nothing could work. */
export function checkOptions({ proxy, gateway, identity, lingerMs, batchMs }: KrmOptions): void {
  checkNumbers({ lingerMs, batchMs });
  const problem =
    (proxy === undefined && gateway === undefined && "needs a proxy, such as '/k8s', or a gateway") ||
    (identity !== undefined && typeof identity !== 'function' && 'takes identity as a signal, not its value');
  if (problem) throw new KrmError('INVALID_ARGUMENT', `provideKrm() ${problem}.`);
}
