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

/** Makes the sources of one identity. They send nothing once `isCurrent` is false. */
export type SourcesFor = (identity: string | number, isCurrent: () => boolean) => SourceFactory<Resource>;

/** Sources that use the app's interceptors, stay out of its zone, and only list on the server. */
export function injectSources(options: KrmOptions): SourcesFor {
  const zone = inject(NgZone);
  const state = inject(TransferState);
  const onServer = inject(PLATFORM_ID) === 'server';
  const transportWhile = injectInterceptedTransport(options);

  // The interceptors stand in front of the app's transport, and would hide that it uses WebSockets.
  const { presumeLive = !options.transport || !neverHoldsHeaders(options.transport) } = options;

  const connect = (scope: Scope, transport: Transport): ResourceSource => {
    const { proxy = '', gateway, viaGateway = holdsSecrets } = options;
    // A render that retried would hold up the page, and it opens no watch that could stream a list.
    const common = { ...options, scope, transport, ...(onServer && { maxRetries: 0, streamingList: false }) };
    return gateway !== undefined && (options.proxy === undefined || viaGateway(scope))
      ? gatewaySource({ ...common, ...(typeof gateway === 'string' ? { url: gateway } : gateway) })
      : nativeSource({
          ...common,
          proxy,
          presumeLive,
          transport: onServer ? withoutWatches(transport) : transport,
        });
  };

  return (identity, isCurrent) => (scope) => {
    const source = connect(scope, transportWhile(isCurrent));
    const port = portOf(source);
    const handover: Handover = { state, key: makeStateKey(`krm-rx:${identity}:${scopeKey(scope)}`) };
    const mayTransfer = !holdsSecrets(scope) && (options.transfer?.(scope) ?? true);
    const events$ = port.events$.pipe(
      onServer ? firstSnapshot(mayTransfer ? handover : undefined) : afterHandover(handover),
      outsideZone(zone),
    );
    return defineSource(source.scope, { ...port, events$ });
  };
}
