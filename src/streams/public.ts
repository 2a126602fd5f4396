export type { BackoffOptions } from './operators/backoff.js';
export type { ConnectionState, StreamEvent } from './events.js';
export { metadataSource } from './native/metadata-source.js';
export { type GatewaySourceOptions, gatewaySource } from './gateway/gateway-source.js';
export { type NativeSourceOptions, nativeSource } from './native/native-source.js';
export { type NativeWatchOptions, connectNativeWatch } from './native/native-watch.js';
export type { RetryOptions } from './operators/reconnect-with-backoff.js';
export { type ResourceStreamOptions, connectResourceStream } from './gateway/resource-stream.js';
export type { ResourceSource } from './source.js';
