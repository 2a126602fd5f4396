import { type OperatorFunction, defer, scan } from 'rxjs';
import type { KrmObject, Resource } from '../../api/kubernetes/object.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import type { LiveResourceStore, Snapshot } from '../live-resource-store.js';
import { ObjectMerger } from './object-merger.js';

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
  /** True when nothing is left to wait for: every scope is synced, `terminal` or `closed`. End a spinner on this. */
  readonly settled: boolean;
  /** In the order given, without repeats. */
  readonly scopes: readonly ScopeSnapshot<T>[];
}

/** Merges the snapshots of several scopes. `objects` keeps its identity while no scope's objects change. */
export function mergeSnapshots<T extends Resource>(): OperatorFunction<
  readonly ScopeSnapshot<T>[],
  MergedSnapshot<T>
> {
  return (parts$) =>
    defer(() => {
      const merger = new ObjectMerger();
      return parts$.pipe(
        scan<readonly ScopeSnapshot<T>[], MergedSnapshot<T>, undefined>(
          (previous, scopes) => nextSnapshot(merger, previous, scopes),
          undefined,
        ),
      );
    });
}

function nextSnapshot<T extends Resource>(
  merger: ObjectMerger,
  previous: MergedSnapshot<T> | undefined,
  scopes: readonly ScopeSnapshot<T>[],
): MergedSnapshot<T> {
  const sameObjects =
    previous?.scopes.length === scopes.length &&
    previous.scopes.every(({ objects }, index) => objects === scopes[index]?.objects);
  return Object.freeze({
    objects: sameObjects ? previous.objects : distinctObjects(merger, scopes),
    synced: scopes.every(({ synced }) => synced),
    settled: scopes.every(
      ({ synced, connection }) => synced || ['terminal', 'closed'].includes(connection.status),
    ),
    scopes: Object.freeze(scopes),
  });
}

function distinctObjects<T>(merger: ObjectMerger, scopes: readonly Snapshot<T>[]): Snapshot<T>['objects'] {
  // A single scope has no repeats, so its objects pass as they are, and the merger lets go of what it held.
  const only = scopes.length === 1 ? scopes[0] : undefined;
  const merged = merger.merge(only ? [] : scopes.map(({ objects }) => objects as unknown as KrmObject[]));
  return only?.objects ?? (Object.freeze(merged) as unknown as Snapshot<T>['objects']);
}
