import { NgZone, PLATFORM_ID, TransferState, inject, makeStateKey } from '@angular/core';
import type { Resource } from '../api/kubernetes/object.js';
import { scopeKey } from '../api/kubernetes/scope-key.js';
import { type Scope, holdsSecrets } from '../api/kubernetes/scope.js';
import { type Transport, neverHoldsHeaders } from '../api/http/transport.js';
import type { SourceFactory } from '../store/pool/store-pool.js';
import { gatewaySource } from '../streams/gateway/gateway-source.js';
import { nativeSource } from '../streams/native/native-source.js';
import { type ResourceSource, defineSource, portOf } from '../streams/source.js';
import { injectInterceptedTransport } from './http/intercepted-transport.js';
import type { KrmOptions } from './options.js';
import { type Handover, afterHandover, firstSnapshot, withoutWatches } from './server-rendering.js';
import { outsideZone } from './zone.js';

/** The sources of one identity. */
export interface Sources {
  /** The source from which a scope is watched and saved. */
  readonly sourceFor: SourceFactory<Resource>;
  /** A source on the proxy, for what a gateway cannot be asked. Without a proxy it is the gateway's all the same. */
  readonly apiFor: SourceFactory<Resource>;
}

/** Makes the sources of one identity. They send nothing once `isCurrent` is false. */
export type SourcesFor = (identity: string | number, isCurrent: () => boolean) => Sources;

/** Sources that use the app's interceptors, stay out of its zone, and only list on the server. */
export function injectSources(options: KrmOptions): SourcesFor {
  const zone = inject(NgZone);
  const state = inject(TransferState);
  const onServer = inject(PLATFORM_ID) === 'server';
  const webSockets = options.webSockets === true && !onServer;
  const transportWhile = injectInterceptedTransport({ ...options, webSockets });
  const { proxy = '', gateway, viaGateway = holdsSecrets, omit } = options;

  // The interceptors stand in front of the app's transport, and would hide that it uses WebSockets.
  const { presumeLive = !webSockets && !(options.transport && neverHoldsHeaders(options.transport)) } =
    options;

  const connect = (scope: Scope, transport: Transport, prefersGateway: boolean): ResourceSource => {
    // A render that retried would hold up the page, and it opens no watch that could stream a list.
    const common = { ...options, scope, transport, ...(onServer && { maxRetries: 0, streamingList: false }) };
    return gateway !== undefined && (options.proxy === undefined || prefersGateway)
      ? gatewaySource({ ...common, ...(typeof gateway === 'string' ? { url: gateway } : gateway) })
      : nativeSource({
          ...common,
          proxy,
          presumeLive,
          omit: typeof omit === 'function' ? omit(scope) : omit,
          transport: onServer ? withoutWatches(transport) : transport,
        });
  };
  const hasBoth = gateway !== undefined && options.proxy !== undefined;

  return (identity, isCurrent) => ({
    apiFor: (scope) => connect(scope, transportWhile(isCurrent), false),
    sourceFor(scope) {
      const source = connect(scope, transportWhile(isCurrent), hasBoth && viaGateway(scope));
      const port = portOf(source);
      const handover: Handover = { state, key: makeStateKey(`krm-rx:${identity}:${scopeKey(scope)}`) };
      const mayTransfer = !holdsSecrets(scope) && (options.transfer?.(scope) ?? true);
      const events$ = port.events$.pipe(
        onServer ? firstSnapshot(mayTransfer ? handover : undefined) : afterHandover(handover),
        outsideZone(zone),
      );
      return defineSource(source.scope, { ...port, events$ });
    },
  });
}
