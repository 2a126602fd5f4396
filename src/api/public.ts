export {
  type Cause,
  KrmError,
  type KrmErrorCode,
  type KrmErrorDetails,
  type Status,
  isKrmError,
} from './error.js';
export { type Fetch, fetchTransport } from './http/fetch-transport.js';
export { type GatewayScope, type Projection, resourceStreamURL } from './gateway-protocol.js';
export type { HttpOptions } from './http/http.js';
export { formatSelector } from './kubernetes/format-selector.js';
export { type LabelSelector, matchesSelector } from './kubernetes/label-selector.js';
export type {
  KrmObject,
  ObjectIdentity,
  ObjectMeta,
  ObjectName,
  Redaction,
  Resource,
} from './kubernetes/object.js';
export type { EditableResource, PartialObjectMetadata } from './kubernetes/partial-metadata.js';
export type { Reauthenticate } from './http/reauthenticate.js';
export type { Scope } from './kubernetes/scope.js';
export type {
  RequestKind,
  ResponseHead,
  Transport,
  TransportEvent,
  TransportRequest,
} from './http/transport.js';
export { nativeCollectionURL, nativeObjectURL } from './kubernetes/urls.js';
export {
  type WebSocketLike,
  type WebSocketTransportOptions,
  webSocketTransport,
} from './http/websocket-transport.js';
