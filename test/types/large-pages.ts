// This file is compiled, never run. Each line that must not compile says so.
import type { V1Pod } from '@kubernetes/client-node';
import { map, of } from 'rxjs';
import { WebSocket as NodeWebSocket } from 'ws';
import {
  LiveResourceStore,
  type Query,
  type Resource,
  StorePool,
  byOwner,
  conditionalEditors,
  liveIndex,
  liveQuery,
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

declare const podStore: LiveResourceStore<V1Pod>;
declare const anyStore: LiveResourceStore;
declare const queryPool: StorePool<V1Pod>;

const running: Query<V1Pod> = { where: (pod) => pod.status?.phase === 'Running' };
liveQuery(podStore, running).subscribe(({ objects }) => objects[0]?.spec?.nodeName);
liveQuery([podStore, podStore], { orderBy: (pod) => [pod.spec?.priority, pod.metadata?.name] });
liveQuery(queryPool.store$(pods), of(50).pipe(map((limit) => ({ ...running, limit }))));
liveQuery(watchScopes(queryPool, [pods]), { where: (pod) => pod.spec?.nodeName?.startsWith('gpu') });
liveQuery(anyStore, { orderBy: ({ metadata }) => metadata.creationTimestamp });
// Generated types declare a timestamp as a Date.
liveQuery(podStore, { orderBy: (pod) => [pod.metadata?.creationTimestamp, new Date()] });
// @ts-expect-error A map is no sort key.
liveQuery(podStore, { orderBy: (pod) => pod.spec });
// @ts-expect-error Snapshots name no store.
liveQuery(podStore.snapshot$);

liveIndex(anyStore, byOwner);
liveIndex(podStore, byOwner)
  .get$('uid')
  .subscribe((owned) => owned[0]?.spec?.nodeName);
liveIndex(podStore, (pod) => pod.spec?.nodeName);
// @ts-expect-error A key is text.
liveIndex(podStore, (pod) => pod.spec?.priority);
