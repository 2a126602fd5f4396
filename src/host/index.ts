/**
 * What runs on the page's own server. Start with {@link createHostProxy} or {@link createGateway}.
 *
 * @module krm-rx/host
 */

export { type HostProxy, createFetchProxy, createHostProxy } from './proxy/host-proxy.js';
export { validateGuardedJsonPatch } from './proxy/json-patch.js';
export { validateNativeMergePatch } from './proxy/merge-patch.js';
export type { HostProxyOptions, ProxiedResource } from './proxy/options.js';

export type { FetchHandler } from './adapters/fetch.js';
export type { UpgradeHandler } from './adapters/upgrade.js';

export type { ActAs, Identity } from './shared/identity.js';
export { type KubeconfigOptions, inClusterUpstream, kubeconfigUpstream } from './shared/kubeconfig.js';
export type { LazyUpstream } from './shared/lazy-upstream.js';
export type {
  Access,
  AuditEvent,
  Authenticate,
  Authorize,
  HostHandler,
  HostOptions,
  Subresource,
  Verb,
} from './shared/options.js';
export { type ServerUpstreamOptions, serverUpstream } from './shared/server-upstream.js';
export { type Upstream, fetchUpstream } from './shared/upstream.js';

export type { GatewayEvent, GatewayTopic } from './gateway/diagnostics.js';
export { type Gateway, createFetchGateway, createGateway } from './gateway/gateway.js';
export type { GatewayOptions, GatewayResource, PickProjection } from './gateway/options.js';
export { type MergePatchContext, validateMergePatch } from './gateway/patch-check.js';
export type { StreamErrorCode } from './gateway/wire.js';
