import { Subject, tap } from 'rxjs';
import { type GatewayScope, projectedObjectURL, resourceStreamURL } from '../../api/gateway-protocol.js';
import { createHttp } from '../../api/http/http.js';
import type { KrmObject, ObjectName, Resource } from '../../api/kubernetes/object.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import { refuseNearMisses } from '../../api/near-miss.js';
import { gatewayOperations } from './gateway-operations.js';
import { type ResourceStreamOptions, connectResourceStream } from './resource-stream.js';
import { type ResourceSource, defineSource } from '../source.js';

/** Options of a gateway source. */
export interface GatewaySourceOptions
  extends ResourceStreamOptions, Pick<GatewayScope, 'target' | 'projection'> {
  /** Where the gateway is served, such as `/resource-stream/v1`. */
  readonly url: string;
  /**
   * Where objects are read and saved, when another server does that. Default: `url` followed by `/object`. A save
   * that finds no route there is `refused`.
   */
  readonly objectUrl?: string | undefined;
  readonly scope: Omit<Scope, 'fieldSelector'>;
}

/**
 * A source of projected objects from a gateway. It sends nothing until a store uses it. For the events without a
 * store, use `connectResourceStream(resourceStreamURL(url, scope))`.
 *
 * `reauthenticate` runs whenever the gateway answers `UNAUTHENTICATED`, also hours into a stream. The store is
 * `terminal` only if the renewed sign-in is refused outright.
 *
 * @example
 * ```ts
 * import { LiveResourceStore, gatewaySource } from 'krm-rx';
 *
 * const scope = { version: 'v1', resource: 'secrets', namespace: 'shop' };
 * const store = new LiveResourceStore(gatewaySource({ url: '/resource-stream/v1', scope }));
 * store.snapshot$.subscribe(({ objects }) => console.log(objects)); // Secrets without their values.
 * ```
 */
export function gatewaySource<T extends Resource = KrmObject>(
  options: GatewaySourceOptions,
): ResourceSource<T> {
  refuseNearMisses<Pick<GatewaySourceOptions, 'url' | 'objectUrl' | 'target' | 'projection'>>(
    'the options of gatewaySource()',
    options,
    {
      url: 'string',
      objectUrl: 'string',
      target: 'string',
      projection: 'string',
    },
  );
  const { url, objectUrl, target, projection } = options;
  const scope = Object.freeze({ ...options.scope });
  const asked: GatewayScope = { ...scope, ...(target && { target }), ...(projection && { projection }) };
  const urlOf = ({ namespace, name }: Partial<ObjectName>): string => {
    const one = { ...asked, namespace, name };
    return objectUrl === undefined ? projectedObjectURL(url, one) : resourceStreamURL(objectUrl, one);
  };
  // A malformed objectUrl throws here, and not at the first save.
  urlOf(scope);
  const deletedUid$ = new Subject<string>();
  const events$ = connectResourceStream(resourceStreamURL(url, asked), options).pipe(
    tap((event) => {
      if (event.type === 'deleted') deletedUid$.next(event.identity.uid);
    }),
  );
  return defineSource(scope, { events$, ...gatewayOperations(urlOf, createHttp(options), deletedUid$) });
}
