export type { MergePatch } from './json/merge-patch.js';
export { type ItemSelector, type Path, type PathSegment, formatPath, readPath } from './json/path.js';
export type { DeepReadonly, Json, JsonList, JsonMap } from './json/value.js';

export {
  type Cause,
  KrmError,
  type KrmErrorCode,
  type KrmErrorDetails,
  type Status,
  isKrmError,
} from './api/error.js';
export { type Fetch, fetchTransport } from './api/http/fetch-transport.js';
export { type GatewayScope, type Projection, resourceStreamURL } from './api/gateway-protocol.js';
export type { HttpOptions } from './api/http/http.js';
export { type LabelSelector, matchesSelector } from './api/kubernetes/label-selector.js';
export type {
  KrmObject,
  ObjectIdentity,
  ObjectMeta,
  ObjectName,
  Redaction,
  Resource,
} from './api/kubernetes/object.js';
export type { EditableResource, PartialObjectMetadata } from './api/kubernetes/partial-metadata.js';
export type { Reauthenticate } from './api/http/reauthenticate.js';
export type { Scope } from './api/kubernetes/scope.js';
export type {
  RequestKind,
  ResponseHead,
  Transport,
  TransportEvent,
  TransportRequest,
} from './api/http/transport.js';
export { nativeCollectionURL, nativeObjectURL } from './api/kubernetes/urls.js';
export {
  type WebSocketLike,
  type WebSocketTransportOptions,
  webSocketTransport,
} from './api/http/websocket-transport.js';

export type { BackoffOptions } from './streams/operators/backoff.js';
export type { ConnectionState, StreamEvent } from './streams/events.js';
export { metadataSource } from './streams/native/metadata-source.js';
export { type GatewaySourceOptions, gatewaySource } from './streams/gateway/gateway-source.js';
export { type NativeSourceOptions, nativeSource } from './streams/native/native-source.js';
export { type NativeWatchOptions, connectNativeWatch } from './streams/native/native-watch.js';
export type { RetryOptions } from './streams/operators/reconnect-with-backoff.js';
export { type ResourceStreamOptions, connectResourceStream } from './streams/gateway/resource-stream.js';
export type { ResourceSource } from './streams/source.js';

export {
  LiveResourceStore,
  type ObjectEvent,
  type Snapshot,
  type StoreOptions,
} from './store/live-resource-store.js';
export type { MergedSnapshot, ScopeSnapshot } from './store/pool/merged-snapshot.js';
export {
  type SourceFactory,
  type StoreLease,
  StorePool,
  type StorePoolOptions,
} from './store/pool/store-pool.js';
export { watchResources } from './store/watch-resources.js';
export { watchScopes } from './store/pool/watch-scopes.js';

export { type ListKeys, withKeyedLists } from './draft/lists/keyed-lists.js';
export { withOpenAPIKeyedLists } from './draft/policy/openapi-policy.js';
export { type EditPolicy, defaultPolicy, readOnlyPolicy, regionPolicy } from './draft/policy/policy.js';
export type { Change, Conflict } from './draft/review.js';
export type { FieldAt, PathOf, ValueAt } from './draft/typed-path.js';

export type { EditorLookup } from './editor/by-name.js';
export { type Editors, conditionalEditors } from './editor/conditional-editors.js';
export type { Editor } from './editor/editor.js';
export type { EditorOptions } from './editor/options.js';
export type { SaveOutcome } from './editor/outcome.js';
export { sharedEditors } from './editor/shared-editors.js';
export type { EditorState } from './editor/state.js';

export { consolePolicy } from './draft/policy/console-policy.js';
export { type AutosaveOptions, autosave } from './editor/workflows/autosave.js';
export { type CommitOptions, type CommitOutcome, commit } from './editor/workflows/commit.js';
export {
  type CreateOptions,
  type CreateOutcome,
  type NewObject,
  createObject,
} from './objects/create-object.js';
export { type DeleteOptions, type DeleteOutcome, deleteObject } from './objects/delete-object.js';
export { loadSchema } from './objects/load-schema.js';
export type { SourceOrStore } from './objects/native-access.js';
export { type PreviewOutcome, preview } from './editor/workflows/preview.js';
export { type SecretValue, secretValue, secretValues, setSecretValue } from './editor/secret-values.js';
