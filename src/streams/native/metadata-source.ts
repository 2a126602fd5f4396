import { map } from 'rxjs';
import type { PartialObjectMetadata } from '../../api/kubernetes/partial-metadata.js';
import { type Transport, neverHoldsHeaders } from '../../api/http/transport.js';
import { HTTP_KEYS, type HttpOptions, createHttp, transportOf } from '../../api/http/http.js';
import { refuseNearMisses } from '../../api/near-miss.js';
import type { StreamEvent } from '../events.js';
import { nativeOperations } from './native-operations.js';
import { type NativeSourceOptions, nativeSource } from './native-source.js';
import { type ResourceSource, defineSource, portOf } from '../source.js';

/**
 * A native source of names, labels and other metadata, for which the server leaves out the rest of each object. The
 * `kind` of its objects is `PartialObjectMetadata`.
 *
 * - They cannot be edited. Passing the store to `conditionalEditors` or `sharedEditors` does not compile, and throws
 *   `INVALID_ARGUMENT` in JavaScript. To edit a row, open a native source for its `name`.
 * - `createObject`, `deleteObject`, `canI` and `podLogs` work through it. `scaleObject` needs its option `from`.
 * - It hides nothing. The user needs the same rights as for whole objects, and `metadata` includes `managedFields`
 *   and the last-applied annotation, which can hold a Secret's values. To withhold values, use a gateway.
 * - A WebSocket cannot ask for this form. Over one, lists are still small, but watch events arrive whole and are
 *   trimmed in the page.
 *
 * @example
 * ```ts
 * import { LiveResourceStore, metadataSource } from 'krm-rx';
 *
 * const scope = { version: 'v1', resource: 'configmaps' };
 * const store = new LiveResourceStore(metadataSource({ proxy: '/k8s', scope }));
 *
 * store.snapshot$.subscribe(({ objects }) => console.log(objects.map(({ metadata }) => metadata.labels)));
 * ```
 */
export function metadataSource(options: NativeSourceOptions): ResourceSource<PartialObjectMetadata> {
  refuseNearMisses<HttpOptions>('the options of metadataSource()', options, HTTP_KEYS);
  const transport = transportOf(options);
  const { presumeLive = !neverHoldsHeaders(transport) } = options;
  const source = nativeSource({ ...options, presumeLive, transport: askForMetadata(transport) });
  // These need no more of an object than its name and UID, and their requests must not ask for metadata.
  const { api, create, delete: remove } = nativeOperations(options.proxy, source.scope, createHttp(options));
  const events$ = portOf(source).events$.pipe(map(keepMetadata));
  return defineSource(source.scope, { events$, api, create, delete: remove });
}

// The two forms cannot be swapped: a list refuses the one, and a watch ends without a word on the other.
function askForMetadata(transport: Transport): Transport {
  return (request) => {
    const form = request.kind === 'list' || request.kind === 'probe' ? 'List' : '';
    const accept = `application/json;as=PartialObjectMetadata${form};g=meta.k8s.io;v=v1`;
    return transport({ ...request, headers: { ...request.headers, accept } });
  };
}

/** A WebSocket carries no Accept header and a proxy may drop it, so whole objects can still arrive. */
function keepMetadata(event: StreamEvent): StreamEvent {
  if (event.type !== 'added' && event.type !== 'modified') return event;
  const { metadata } = event.object;
  return { ...event, object: { kind: 'PartialObjectMetadata', apiVersion: 'meta.k8s.io/v1', metadata } };
}
