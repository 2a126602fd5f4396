import { Observable, Subject, distinctUntilChanged, filter, map, takeUntil } from 'rxjs';
import { KrmError } from '../../api/error.js';
import type { KrmObject, Resource } from '../../api/kubernetes/object.js';
import { refuseNearMisses } from '../../api/near-miss.js';
import { checkFunctions } from '../../api/options.js';
import type { DeepReadonly } from '../../json/value.js';
import { Channel, EmissionQueue } from '../emissions.js';
import { checkStoreOptions } from '../live-resource-store.js';
import { type QuerySource, type StoresUpdate, followStores } from './follow-stores.js';
import { Groups } from './groups.js';
import { pace } from './pace.js';
import { Selection } from './selection.js';

/** The objects of some stores, grouped by key. Do not implement it: members may be added. */
export interface LiveIndex<T = KrmObject> {
  /** The objects with this key, by namespace and name: those there now, and again whenever they change. */
  get$(key: string): Observable<readonly DeepReadonly<T>[]>;
  /** Stops following the stores, which stay open, and completes every `get$`. The groups stay readable. */
  close(): void;
}

/** Options of a live index. */
export interface LiveIndexOptions {
  /** The least time between two emissions that changes to objects cause. With 0 it emits each. Default 16. */
  readonly batchMs?: number | undefined;
}

/** A group that has subscribers. Only such a group is kept in order. */
interface Watched {
  readonly selection: Selection;
  readonly channel: Channel<readonly KrmObject[]>;
  readonly read: () => readonly KrmObject[];
}

/**
 * Groups the objects of one or more stores by the key or keys that `keysOf` gives, such as their node. A change
 * reaches only the subscribers of its own groups. An object in several stores counts once, at its newest.
 *
 * A key is text, and an object without one is in no group.
 *
 * It starts at once, and stays until `close()`, or until all its stores are closed and no other can come. If
 * `keysOf` throws, every `get$` ends with that error, and the stores go on.
 *
 * @example
 * ```ts
 * import { type KrmObject, type LiveResourceStore, byOwner, liveIndex } from 'krm-rx';
 *
 * declare const pods: LiveResourceStore;
 * declare const replicaSet: KrmObject;
 *
 * const podsByOwner = liveIndex(pods, byOwner);
 * podsByOwner.get$(replicaSet.metadata.uid).subscribe((owned) => console.log(owned.length));
 * ```
 */
export function liveIndex<T extends Resource = KrmObject>(
  from: QuerySource<T>,
  keysOf: (
    object: DeepReadonly<NoInfer<T>>,
  ) => string | null | undefined | readonly (string | null | undefined)[],
  options: LiveIndexOptions = {},
): LiveIndex<T> {
  const updates$ = followStores(from);
  checkFunctions({ keysOf });
  refuseNearMisses('the options of a live index', options, { batchMs: 'number' });
  const { batchMs } = checkStoreOptions({ batchMs: options.batchMs });

  const groups = new Groups(keysOf as (object: unknown) => unknown);
  const queue = new EmissionQueue();
  const watched = new Map<string, Watched>();
  const changed = new Set<Watched>();
  const closing$ = new Subject<void>();
  const failure$ = new Subject<never>();
  let ended = false;

  const apply = ({ changes }: StoresUpdate): boolean => {
    for (const { uid, object } of changes) {
      groups.set(uid, object, (key, member) => {
        const group = watched.get(key);
        if (group?.selection.set(uid, member)) changed.add(group);
      });
    }
    return changed.size > 0;
  };
  const publish = (): void =>
    queue.batch(() => {
      for (const { channel, read } of changed) channel.emit(read());
      changed.clear();
    });
  const complete = (): void => {
    ended = true;
    queue.batch(() => watched.forEach(({ channel }) => channel.complete()));
  };
  // Closing ends the updates and not the whole pipe, so that what waits for its batch is still delivered.
  const untilClosed$ = updates$.pipe(takeUntil(closing$));
  untilClosed$
    .pipe(
      filter(apply),
      map(({ newStores }) => (newStores ? 0 : batchMs)),
      pace(),
    )
    .subscribe({ next: publish, error: (error: unknown) => failure$.error(error), complete });

  return {
    get$(key) {
      if (typeof key !== 'string') throw new KrmError('INVALID_ARGUMENT', 'The key of a group must be text.');
      const members$ = new Observable<readonly KrmObject[]>((subscriber) => {
        const group = watched.get(key) ?? watch(groups.get(key), queue);
        watched.set(key, group);
        if (ended) group.channel.complete();
        group.channel.values$.subscribe(subscriber);
        return () => {
          if (!group.channel.observed && watched.get(key) === group) watched.delete(key);
        };
      });
      return members$.pipe(distinctUntilChanged(), takeUntil(failure$)) as unknown as Observable<
        readonly DeepReadonly<T>[]
      >;
    },
    close: () => closing$.next(),
  };
}

function watch(members: Iterable<KrmObject>, queue: EmissionQueue): Watched {
  const selection = new Selection({}, members);
  let objects: readonly KrmObject[] | undefined;
  const read = (): readonly KrmObject[] => (objects = selection.window(objects));
  return { selection, channel: new Channel(queue, read), read };
}

/**
 * The UIDs of an object's direct owners. As the `keysOf` of `liveIndex`, it groups Pods by their ReplicaSet or Job. A
 * Deployment's Pods are found through its ReplicaSets.
 *
 * @example
 * ```ts
 * import { type KrmObject, type LiveResourceStore, byOwner, liveIndex } from 'krm-rx';
 *
 * declare const pods: LiveResourceStore;
 * declare const job: KrmObject;
 *
 * const podsByOwner = liveIndex(pods, byOwner);
 * podsByOwner.get$(job.metadata.uid).subscribe((owned) => console.log(owned.length));
 * ```
 */
export function byOwner(object: Resource): string[] {
  return (object as Partial<KrmObject>).metadata?.ownerReferences?.map(({ uid }) => uid) ?? [];
}
