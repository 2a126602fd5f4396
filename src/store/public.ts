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
