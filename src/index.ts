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
export { type Fetch, fetchTransport } from './api/fetch-transport.js';
export { type GatewayScope, type Projection, resourceStreamURL } from './api/gateway-protocol.js';
export type { HttpOptions } from './api/http.js';
export { type LabelSelector, matchesSelector } from './api/label-selector.js';
export type { KrmObject, ObjectIdentity, ObjectMeta, ObjectName, Redaction, Resource } from './api/object.js';
export type { EditableResource, PartialObjectMetadata } from './api/partial-metadata.js';
export type { Reauthenticate } from './api/reauthenticate.js';
export type { Scope } from './api/scope.js';
export type {
  RequestKind,
  ResponseHead,
  Transport,
  TransportEvent,
  TransportRequest,
} from './api/transport.js';
export { nativeCollectionURL, nativeObjectURL } from './api/urls.js';
export {
  type WebSocketLike,
  type WebSocketTransportOptions,
  webSocketTransport,
} from './api/websocket-transport.js';

export type { BackoffOptions } from './streams/backoff.js';
export type { ConnectionState, StreamEvent } from './streams/events.js';
export { metadataSource } from './streams/metadata-source.js';
export { type GatewaySourceOptions, gatewaySource } from './streams/gateway-source.js';
export { type NativeSourceOptions, nativeSource } from './streams/native-source.js';
export { type NativeWatchOptions, connectNativeWatch } from './streams/native-watch.js';
export type { RetryOptions } from './streams/reconnect-with-backoff.js';
export { type ResourceStreamOptions, connectResourceStream } from './streams/resource-stream.js';
export type { ResourceSource } from './streams/source.js';

export {
  LiveResourceStore,
  type ObjectEvent,
  type Snapshot,
  type StoreOptions,
} from './store/live-resource-store.js';
export type { MergedSnapshot, ScopeSnapshot } from './store/merged-snapshot.js';
export { type SourceFactory, type StoreLease, StorePool, type StorePoolOptions } from './store/store-pool.js';
export { watchResources } from './store/watch-resources.js';
export { watchScopes } from './store/watch-scopes.js';

export { type ListKeys, withKeyedLists } from './draft/keyed-lists.js';
export { withOpenAPIKeyedLists } from './draft/openapi-policy.js';
export { type EditPolicy, defaultPolicy, readOnlyPolicy, regionPolicy } from './draft/policy.js';
export type { Change, Conflict } from './draft/review.js';
export type { FieldAt, PathOf, ValueAt } from './draft/typed-path.js';

export type { EditorLookup } from './editor/by-name.js';
export { type Editors, conditionalEditors } from './editor/conditional-editors.js';
export type { Editor } from './editor/editor.js';
export type { EditorOptions } from './editor/options.js';
export type { SaveOutcome } from './editor/outcome.js';
export { sharedEditors } from './editor/shared-editors.js';
export type { EditorState } from './editor/state.js';

export { consolePolicy } from './draft/console-policy.js';
export { type AutosaveOptions, autosave } from './editor/autosave.js';
export { type CommitOptions, type CommitOutcome, commit } from './editor/commit.js';
export {
  type CreateOptions,
  type CreateOutcome,
  type NewObject,
  createObject,
} from './editor/create-object.js';
export { type DeleteOptions, type DeleteOutcome, deleteObject } from './editor/delete-object.js';
export { loadSchema } from './editor/load-schema.js';
export type { SourceOrStore } from './editor/native-access.js';
export { type PreviewOutcome, preview } from './editor/preview.js';
export { type SecretValue, secretValue, secretValues, setSecretValue } from './editor/secret-values.js';
