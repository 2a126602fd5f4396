import type { KrmObject, Resource } from '../../api/kubernetes/object.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import { isOlder } from '../../api/kubernetes/version.js';
import type { LiveResourceStore, Snapshot } from '../live-resource-store.js';

/** One scope of a merged view, with its own objects and the state of its own connection. */
export interface ScopeSnapshot<T extends Resource = KrmObject> extends Snapshot<T> {
  readonly scope: Scope;
  /** For `reconnect()`, and for editing this scope's objects. */
  readonly store: LiveResourceStore<T>;
}

/** Several scopes as one view. */
export interface MergedSnapshot<T extends Resource = KrmObject> {
  /** Scope by scope, each in arrival order. An object in several scopes appears once, at its newest. */
  readonly objects: Snapshot<T>['objects'];
  /** True when every scope is synced. */
  readonly synced: boolean;
  /** True when nothing is left to wait for: every scope is synced, or has stopped for good. */
  readonly settled: boolean;
  /** In the order given, without repeats. */
  readonly scopes: readonly ScopeSnapshot<T>[];
}

/** Merges the snapshots of several scopes. `objects` keeps its identity while no scope's objects change. */
export function mergeSnapshots<T extends Resource>(
  previous: MergedSnapshot<T> | undefined,
  scopes: readonly ScopeSnapshot<T>[],
): MergedSnapshot<T> {
  const sameObjects =
    previous?.scopes.length === scopes.length &&
    previous.scopes.every(({ objects }, index) => objects === scopes[index]?.objects);
  return Object.freeze({
    objects: sameObjects ? previous.objects : distinctObjects(scopes),
    synced: scopes.every(({ synced }) => synced),
    settled: scopes.every(
      ({ synced, connection }) => synced || ['terminal', 'closed'].includes(connection.status),
    ),
    scopes: Object.freeze(scopes),
  });
}

function distinctObjects<T>(scopes: readonly Snapshot<T>[]): Snapshot<T>['objects'] {
  if (scopes.length === 1 && scopes[0]) return scopes[0].objects;
  const byUid = new Map<string, KrmObject>();
  for (const { objects } of scopes) {
    for (const object of objects as unknown as readonly KrmObject[]) {
      const { uid, resourceVersion } = object.metadata;
      const held = byUid.get(uid);
      if (!held || isOlder(held.metadata.resourceVersion, resourceVersion)) byUid.set(uid, object);
    }
  }
  return Object.freeze([...byUid.values()]) as unknown as Snapshot<T>['objects'];
}
