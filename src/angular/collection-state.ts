import type { KrmError } from '../api/error.js';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import type { Scope } from '../api/kubernetes/scope.js';
import type { DeepReadonly } from '../json/value.js';
import type { MergedSnapshot, ScopeSnapshot } from '../store/pool/merged-snapshot.js';

/** What a collection has to show. It is `forbidden` or `failed` only when every scope has stopped for good. */
export type CollectionStatus = 'idle' | 'loading' | 'ready' | 'forbidden' | 'failed';

/** Why one scope is retrying or has stopped. */
export interface ScopeError {
  readonly scope: Scope;
  readonly error: KrmError;
}

/** A collection at one moment. */
export interface CollectionState<T extends Resource = KrmObject> {
  /** It stays `ready` while a watch recovers. */
  readonly status: CollectionStatus;
  readonly objects: readonly DeepReadonly<T>[];
  /** True while every scope's watch is live. */
  readonly live: boolean;
  /** One for each scope that is retrying or has stopped. */
  readonly errors: readonly ScopeError[];
  /** Each scope's own objects, connection and store. */
  readonly scopes: readonly ScopeSnapshot<T>[];
}

const NONE = /* @__PURE__ */ Object.freeze([]);

/** The state of a collection that has no store. */
export function emptyCollection<T extends Resource>(
  status: CollectionStatus,
  errors: readonly ScopeError[] = NONE,
): CollectionState<T> {
  return { status, objects: NONE, live: false, errors, scopes: NONE };
}

/** The state after a snapshot. */
export function nextCollectionState<T extends Resource>(
  previous: CollectionState<T>,
  { objects, scopes }: MergedSnapshot<T>,
): CollectionState<T> {
  const errors = scopes.flatMap(({ scope, connection }) =>
    'error' in connection ? [{ scope, error: connection.error }] : [],
  );
  const sameErrors =
    errors.length === previous.errors.length &&
    errors.every(({ error }, index) => error === previous.errors[index]?.error);
  return {
    status: statusOf(scopes, errors, previous.status),
    objects,
    live: scopes.every(({ connection }) => connection.status === 'live'),
    errors: sameErrors ? previous.errors : errors,
    scopes,
  };
}

/** True when each scope has given its objects or a reason why not. */
export function allAnswered<T extends Resource>(scopes: readonly ScopeSnapshot<T>[]): boolean {
  return scopes.every(({ synced, connection }) => synced || 'error' in connection);
}

function statusOf<T extends Resource>(
  scopes: readonly ScopeSnapshot<T>[],
  errors: readonly ScopeError[],
  previous: CollectionStatus,
): CollectionStatus {
  if (scopes.length === 0) return 'ready';
  if (scopes.every(({ connection }) => connection.status === 'terminal')) {
    return errors.every(({ error }) => error.code === 'FORBIDDEN') ? 'forbidden' : 'failed';
  }
  return previous === 'ready' || (allAnswered(scopes) && scopes.some(({ synced }) => synced))
    ? 'ready'
    : 'loading';
}
