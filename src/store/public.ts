export {
  LiveResourceStore,
  type ObjectEvent,
  type Snapshot,
  type StoreOptions,
} from './live-resource-store.js';
export type { MergedSnapshot, ScopeSnapshot } from './pool/merged-snapshot.js';
export { type SourceFactory, type StoreLease, StorePool, type StorePoolOptions } from './pool/store-pool.js';
export { watchResources } from './watch-resources.js';
export { watchScopes } from './pool/watch-scopes.js';
export type { QuerySource } from './queries/follow-stores.js';
export { type LiveIndex, type LiveIndexOptions, byOwner, liveIndex } from './queries/live-index.js';
export { type QueryResult, liveQuery } from './queries/live-query.js';
export type { SortKey } from './queries/order.js';
export type { Query } from './queries/query.js';
