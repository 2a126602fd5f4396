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
  /** With `false`, the app's `HttpBackend` is left as it is, and `krmInterceptor` must be its last interceptor. */
  readonly patchBackend?: boolean | undefined;
  /** Which lists a server render hands on to the browser. By default all do. Secrets never do. */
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
