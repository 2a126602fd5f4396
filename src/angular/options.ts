import { KrmError } from '../api/error.js';
import { HTTP_KEYS, type HttpOptions } from '../api/http/http.js';
import { type KnownKeys, refuseNearMisses } from '../api/near-miss.js';
import { checkNumbers } from '../api/options.js';
import type { Scope } from '../api/kubernetes/scope.js';
import type { EditorOptions } from '../editor/options.js';
import type { StorePoolOptions } from '../store/pool/store-pool.js';
import type { GatewaySourceOptions } from '../streams/gateway/gateway-source.js';
import type { NativeWatchOptions } from '../streams/native/native-watch.js';
import { checkOmit } from '../streams/native/omit.js';
import { RETRY_KEYS, type RetryOptions } from '../streams/operators/reconnect-with-backoff.js';

/**
 * Options of `provideKrm`. It needs a `proxy`, a `gateway` or both. `fetch` and `transport` take effect after the app's
 * interceptors. `reauthenticate` is called after a 401, once for all requests that failed together.
 */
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
  /**
   * A signal that names who is signed in. While it is `null` or `undefined`, everything is idle.
   *
   * From the moment at which it changes, every signal is empty and no request of the old identity is sent, not even one
   * that an interceptor was holding. Its stores close and its drafts go at the next change detection.
   */
  readonly identity?: (() => string | number | null | undefined) | undefined;
  /** Options for every editor, or for those of each scope. */
  readonly editor?: EditorOptions | ((scope: Scope) => EditorOptions) | undefined;
  /** How many objects one LIST request asks for. Default 500. */
  readonly pageSize?: number | undefined;
  /**
   * Fields to drop from each object as it arrives, such as `machineryPaths`, for every scope or for each. It has no
   * effect on a scope that uses the gateway, whose host decides what is sent.
   */
  readonly omit?: NativeWatchOptions['omit'] | ((scope: Scope) => NativeWatchOptions['omit']);
  /**
   * Carries every watch, followed log and gateway stream over a WebSocket, so that they do not use up the six
   * connections of HTTP/1.1. The host must mount its `upgrade` handlers. A server render uses HTTP. Default false.
   */
  readonly webSockets?: boolean | undefined;
  /**
   * By default the `handle` method of the app's `HttpBackend` is wrapped, so that this library sends its own requests.
   * All others go on as before. With `false` the backend is left as it is, and `krmInterceptor` must be the root's last
   * interceptor. On the server, give `proxy` as an absolute URL then: Angular resolves a relative one behind the
   * interceptors.
   */
  readonly patchBackend?: boolean | undefined;
  /**
   * Which lists a server render puts in `TransferState`. By default all go there, but Secrets never do. A browser with
   * the same identity shows them until its own list arrives.
   *
   * A list is found by identity and scope. If one page has a `provideKrm` for each of several clusters, name the cluster
   * in `identity`.
   */
  readonly transfer?: ((scope: Scope) => boolean) | undefined;
  /** Whether the browser asks before it unloads a page that has unsaved edits. Default true. */
  readonly warnOnUnload?: boolean | undefined;
}

const KEYS: KnownKeys<Omit<KrmOptions, keyof HttpOptions | keyof RetryOptions>> = {
  proxy: 'string',
  gateway: ['string', 'object'],
  viaGateway: 'function',
  identity: 'function',
  editor: ['object', 'function'],
  pageSize: 'number',
  omit: ['array', 'function'],
  webSockets: 'boolean',
  patchBackend: 'boolean',
  transfer: 'function',
  warnOnUnload: 'boolean',
  streamingList: 'boolean',
  presumeLive: 'boolean',
  lingerMs: 'number',
  batchMs: 'number',
};

/** Throws for a misspelt key. */
export function checkKeys(options: KrmOptions): void {
  refuseNearMisses('the options of provideKrm()', options, { ...HTTP_KEYS, ...RETRY_KEYS, ...KEYS });
}

/** Throws for options under which nothing could work. */
export function checkOptions(options: KrmOptions): void {
  checkKeys(options);
  const { proxy, gateway, identity, omit, lingerMs, batchMs } = options;
  if (typeof gateway === 'object') {
    const keys = { url: 'string', target: 'string', projection: 'string' } as const;
    refuseNearMisses('the gateway of provideKrm()', gateway, keys);
  }
  if (typeof omit !== 'function') checkOmit(omit);
  checkNumbers({ lingerMs, batchMs });
  const problem =
    (proxy === undefined && gateway === undefined && "needs a proxy, such as '/k8s', or a gateway") ||
    (identity !== undefined && typeof identity !== 'function' && 'takes identity as a signal, not its value');
  if (problem) throw new KrmError('INVALID_ARGUMENT', `provideKrm() ${problem}.`);
}
