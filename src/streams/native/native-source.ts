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
  /** Where the Kubernetes API is served, such as `/k8s`. */
  readonly proxy: string;
  readonly scope: Scope;
}

/** A source that speaks the Kubernetes API through a proxy. It sends nothing until a store uses it. */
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
