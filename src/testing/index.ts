/**
 * An in-memory API server for tests. Start with {@link fakeCluster}.
 *
 * @module krm-rx/testing
 */

export { type FakeCluster, fakeCluster } from './fake-cluster.js';
export type { FaultEffect, WatchEnding } from './fault-types.js';
export type { Fault, FaultTarget } from './faults.js';
export type { AccessAttributes, AdmissionHook, AdmissionReview, AuthorizationHook } from './hooks.js';
export {
  type MarbleAnswer,
  type MarbleEvent,
  type MarbleSource,
  type MarbleSourceOptions,
  marbleSource,
} from './marble-source.js';
export type { Latency } from './network.js';
export type { FakeClusterOptions } from './options.js';
export type { Manifest, ObjectRef } from './other-writer.js';
export type { FakeRequest, FakeVerb } from './request.js';
export type { ResourceDefinition, ResourceFeature } from './resource-types.js';
export type { AppliedWrite } from './server/storage.js';
export type { StreamingListSupport } from './server/streaming-list.js';
