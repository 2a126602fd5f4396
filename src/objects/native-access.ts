import type { Http } from '../api/http/http.js';
import { getInternal } from '../api/internals.js';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import type { Scope } from '../api/kubernetes/scope.js';
import type { LiveResourceStore } from '../store/live-resource-store.js';
import { CORE } from '../store/store-core.js';
import { type ResourceSource, type SourcePort, operationOf, portOf } from '../streams/source.js';

/** A native source, or a store that has one. */
export type SourceOrStore<T extends Resource = KrmObject> = ResourceSource<T> | LiveResourceStore<T>;

/** The proxy, login and scope of a native source. */
export interface NativeAccess {
  readonly proxy: string;
  readonly http: Http;
  readonly scope: Scope;
}

/** Lets a function send requests of its own under a source's login. Throws for a source that is not native. */
export function nativeAccess<T extends Resource>(from: SourceOrStore<T>, caller: string): NativeAccess {
  return { ...operationFor(from, 'api', caller), scope: from.scope };
}

/** An operation of a source, or of a store's source. Throws, naming the function `caller`, where it has none. */
export function operationFor<T extends Resource, Name extends keyof SourcePort>(
  from: SourceOrStore<T>,
  name: Name,
  caller: string,
): NonNullable<SourcePort[Name]> {
  const port = getInternal(from, CORE)?.port ?? portOf(from as ResourceSource<T>);
  return operationOf(port, name, `${caller}()`);
}
