// This file is compiled, never run. Each line that must not compile says so.
import type { V1Pod } from '@kubernetes/client-node';
import { WebSocket as NodeWebSocket } from 'ws';
import {
  LiveResourceStore,
  type Resource,
  StorePool,
  conditionalEditors,
  metadataSource,
  nativeSource,
  sharedEditors,
  watchScopes,
  webSocketTransport,
} from '../../src/index.js';

const pods = { version: 'v1', resource: 'pods' };

const names = new LiveResourceStore(metadataSource({ proxy: '/k8s', scope: pods }));
names.snapshot.objects.map(({ metadata }) => metadata.name.length);
// @ts-expect-error There is nothing but metadata.
names.snapshot.objects.map(({ spec }) => spec);
// @ts-expect-error A metadata-only store cannot be edited.
conditionalEditors(names);
// @ts-expect-error Nor through shared editors.
sharedEditors(names);

const namePool = new StorePool((scope) => metadataSource({ proxy: '/k8s', scope }));
// @ts-expect-error Nor when it comes from a pool.
sharedEditors(namePool.acquire(pods).store);
// @ts-expect-error Nor when it comes from a view.
watchScopes(namePool, [pods]).subscribe(({ scopes }) => scopes.map(({ store }) => sharedEditors(store)));

const pool = new StorePool((scope) => nativeSource({ proxy: '/k8s', scope }));
const editor = sharedEditors(pool.acquire<V1Pod>(pods).store).get('uid');
editor?.set(['spec', 'nodeName'], 'a');
// @ts-expect-error A pooled store keeps the type that it was asked for.
editor?.set(['spec', 'nodeName'], 1);

watchScopes<V1Pod>(pool, [pods]).subscribe(({ objects }) => objects[0]?.spec?.nodeName);
watchScopes((scope) => nativeSource<V1Pod>({ proxy: '/k8s', scope }), [pods]).subscribe(
  ({ objects }) => objects[0]?.spec?.nodeName,
);

export const editorsOfAnyType = <T extends Resource>(store: LiveResourceStore<T>) => sharedEditors(store);

webSocketTransport({ WebSocket });
webSocketTransport({ WebSocket: NodeWebSocket });
