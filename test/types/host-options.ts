// This file is compiled, never run.
import type { IncomingMessage } from 'node:http';
import {
  type GatewayOptions,
  type HostProxyOptions,
  type Identity,
  type LazyUpstream,
  type Upstream,
  createFetchGateway,
  createFetchProxy,
  createGateway,
  createHostProxy,
} from '../../src/host/index.js';

declare const proxy: HostProxyOptions;
declare const gateway: GatewayOptions;
declare const lazy: LazyUpstream;
declare const lazyProxy: HostProxyOptions<Identity, IncomingMessage, LazyUpstream>;

export const read: (Upstream | undefined)[] = [proxy.upstream, gateway.upstream, gateway.targets?.east];

const authenticate = (request: Request) => ({ user: request.url });

createHostProxy(proxy);
createHostProxy(lazyProxy);
createGateway({ ...gateway, upstream: lazy, targets: { east: proxy.upstream, west: lazy } });
createFetchProxy({ ...proxy, authenticate, upstream: lazy });
createFetchGateway({ ...gateway, authenticate, upstream: lazy });
