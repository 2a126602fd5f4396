import {
  EMPTY,
  type Observable,
  catchError,
  concatMap,
  defer,
  filter,
  identity,
  map,
  merge,
  of,
  take,
  timeout,
} from 'rxjs';
import { KrmError, toKrmError } from '../api/error.js';
import { type KrmObject, type Resource, metadataText } from '../api/kubernetes/object.js';
import { isOlder } from '../api/kubernetes/version.js';
import { refuseNearMisses } from '../api/near-miss.js';
import { checkFunctions, checkNumbers } from '../api/options.js';
import type { DeepReadonly } from '../json/value.js';
import type { LiveResourceStore } from '../store/live-resource-store.js';
import { coreOf } from '../store/store-core.js';
import { type StoredName, storedName } from './stored-name.js';

/** Options of `waitFor`. */
export interface WaitOptions {
  /** How long to wait. By default there is no limit. */
  readonly timeoutMs?: number | undefined;
}

/** How a wait ended. */
export type WaitOutcome<T = KrmObject> =
  | { readonly type: 'met'; readonly object: DeepReadonly<T> }
  /** The object was deleted or replaced, or has left the store's scope. */
  | { readonly type: 'unavailable' }
  | { readonly type: 'timed-out' }
  /** The store was closed, or its watch is `terminal` with this error. */
  | { readonly type: 'stopped'; readonly error?: KrmError };

/**
 * Follows one object in a store, from each subscription on, and emits one outcome. Versions older than `object` are
 * passed over, so give it what a write answered with: the store may still hold the state from before that write.
 * An object that the store lacks is waited for, unless a read finds it gone. It errors only if `predicate` throws
 * or is asynchronous.
 *
 * @example
 * ```ts
 * import { type KrmObject, type LiveResourceStore, rolledOut, scaleObject, waitFor } from 'krm-rx';
 * import { of, switchMap } from 'rxjs';
 *
 * declare const deployments: LiveResourceStore;
 * declare const web: KrmObject;
 *
 * scaleObject(deployments, web, 5)
 *   .pipe(
 *     switchMap((outcome) =>
 *       outcome.type === 'saved' && outcome.scale
 *         ? waitFor(deployments, outcome.scale, rolledOut, { timeoutMs: 120_000 })
 *         : of(outcome),
 *     ),
 *   )
 *   .subscribe(({ type }) => console.log(type));
 * ```
 */
export function waitFor<T extends Resource = KrmObject>(
  store: LiveResourceStore<T>,
  object: Resource,
  predicate: (object: DeepReadonly<T>) => boolean,
  options: WaitOptions = {},
): Observable<WaitOutcome<T>> {
  refuseNearMisses('the options of waitFor()', options, { timeoutMs: 'number' });
  // Ignoring either slip would mean a wait without a limit.
  if (typeof options !== 'object' || ('timeout' in options && options.timeoutMs === undefined)) {
    throw new KrmError('INVALID_ARGUMENT', 'waitFor() takes its limit as { timeoutMs }.');
  }
  const { timeoutMs } = options;
  checkNumbers({ timeoutMs });
  checkFunctions({ predicate });
  const target = storedName(object, coreOf(store).scope, 'waitFor');
  const since = metadataText(object, 'resourceVersion') ?? '';

  const decided$ = defer(() => {
    let held = false;
    return store.object$(target.uid).pipe(
      map((current): WaitOutcome<T> | undefined => {
        if (!current) return held ? { type: 'unavailable' } : undefined;
        held = true;
        const outdated = isOlder(metadataText(current, 'resourceVersion') ?? '', since);
        return !outdated && isMet(predicate(current)) ? { type: 'met', object: current } : undefined;
      }),
    );
  });
  const stopped$ = store.connection$.pipe(
    map((state): WaitOutcome<T> | undefined => {
      if (state.status === 'terminal') return { type: 'stopped', error: state.error };
      return state.status === 'closed' ? { type: 'stopped' } : undefined;
    }),
  );
  return merge(decided$, stopped$, foundGone(store, target)).pipe(
    filter((outcome) => outcome !== undefined),
    take(1),
    timeoutMs === undefined
      ? identity
      : timeout({ first: timeoutMs, with: () => of({ type: 'timed-out' } as const) }),
  );
}

/** A promise is truthy, so it would meet every wait at once. */
function isMet(verdict: unknown): boolean {
  if (verdict instanceof Promise)
    throw new KrmError('INVALID_ARGUMENT', 'waitFor() takes a synchronous predicate.');
  return Boolean(verdict);
}

/** A live store lacks an object that is on its way, and one that is gone. Only the server can tell which. */
function foundGone<T extends Resource>(
  store: LiveResourceStore<T>,
  target: StoredName,
): Observable<{ readonly type: 'unavailable' }> {
  const { read } = coreOf(store).port;
  if (!read) return EMPTY;
  const isGone$ = defer(() => read({ metadata: target } as KrmObject)).pipe(
    map(({ object }) => object.metadata.uid !== target.uid),
    catchError((error: unknown) => of(toKrmError(error).code === 'NOT_FOUND')),
  );
  return store.connection$.pipe(
    filter(({ status }) => status === 'live' && !store.get(target.uid)),
    concatMap(() => isGone$),
    filter(Boolean),
    map(() => ({ type: 'unavailable' })),
  );
}
