import { KrmError } from '../api/error.js';
import type { ObjectName, Resource } from '../api/kubernetes/object.js';
import type { Scope } from '../api/kubernetes/scope.js';

/** The address of a stored object, and the UID that tells it from a successor of that name. */
export interface StoredName extends ObjectName {
  readonly uid: string;
}

/** Names the object that a caller passed to the function `caller`, or throws. */
export function storedName(object: Resource, scope: Scope, caller: string): StoredName {
  // Not `metadataText`, which sees only own members: a caller's model class may have `metadata` as a getter.
  const { uid, name, namespace } = (object as Resource | undefined)?.metadata ?? {};
  if (typeof uid === 'string' && uid && name) return { uid, name, namespace: namespace || scope.namespace };
  throw new KrmError('INVALID_ARGUMENT', `${caller}() needs an object with metadata.name and metadata.uid.`);
}

/** True for the 404 about this object. A wrong path, or a kind without the subresource, names no object. */
export function isMissing({ code, status }: KrmError, { name }: ObjectName): boolean {
  return code === 'NOT_FOUND' && status?.details?.name === name;
}
