import { createHttp } from '../../api/http/http.js';
import type { KrmObject, Resource } from '../../api/kubernetes/object.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import { nativeCollectionURL } from '../../api/kubernetes/urls.js';
import { nativeOperations } from './native-operations.js';
import { type NativeWatchOptions, watchCollection } from './native-watch.js';
import { checkOmit } from './omit.js';
import { type ResourceSource, defineSource } from '../source.js';

/** Options of a native source. */
export interface NativeSourceOptions extends NativeWatchOptions {
  /** Where the Kubernetes API is served, such as `/k8s`: by the host proxy, `krm-rx serve` or `kubectl proxy`. */
  readonly proxy: string;
  readonly scope: Scope;
}

/**
 * A source that speaks the Kubernetes API through a proxy. It sends nothing until a store uses it. Its watch recovers
 * as {@link connectNativeWatch} describes.
 *
 * Watching needs the rights to `list` and `watch`, and editing also those to `get` and `patch`.
 *
 * @example
 * ```ts
 * import { LiveResourceStore, type ObjectMeta, nativeSource } from 'krm-rx';
 *
 * interface ConfigMap {
 *   metadata: ObjectMeta;
 *   data?: Record<string, string>;
 * }
 *
 * const scope = { version: 'v1', resource: 'configmaps', namespace: 'app' };
 * const store = new LiveResourceStore(nativeSource<ConfigMap>({ proxy: '/k8s', scope }));
 * ```
 */
export function nativeSource<T extends Resource = KrmObject>(
  options: NativeSourceOptions,
): ResourceSource<T> {
  const { proxy } = options;
  const scope = Object.freeze({ ...options.scope });
  return defineSource(scope, {
    events$: watchCollection(nativeCollectionURL(proxy, scope), options),
    ...nativeOperations(proxy, scope, createHttp(options), checkOmit(options.omit)),
  });
}
