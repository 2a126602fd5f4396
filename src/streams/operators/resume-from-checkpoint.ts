import {
  EMPTY,
  type Observable,
  type ObservableInput,
  type OperatorFunction,
  asyncScheduler,
  catchError,
  concatWith,
  defer,
  ignoreElements,
  of,
  repeat,
} from 'rxjs';
import { KrmError } from '../../api/error.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { mapToMany } from '../../api/map-to-many.js';
import { refuseNearMisses } from '../../api/near-miss.js';
import { checkFunctions } from '../../api/options.js';
import { connectionEvent } from '../events.js';
import { toWatchError } from './failures.js';
import { interrupt } from './interrupt.js';
import { LISTING, type Recovery, afterFailure, watchingFrom } from './recovery.js';
import { type WatchSignal, announcesLive, isPresumed } from './signals.js';

/** Options of `resumeFromCheckpoint`. */
export interface ResumeOptions {
  /**
   * Runs before the next watch when one has failed without becoming live. It completes if the server still has
   * the history up to the checkpoint, and fails with a 410 if not. A restored etcd would accept the watch and
   * send nothing.
   */
  readonly probe?: ((checkpoint: string) => ObservableInput<unknown>) | undefined;
}

// A watch that ends sooner than this, with nothing, was refused in all but name.
const EMPTY_WATCH_MS = 1000;

const PROGRESS: readonly WatchSignal['type'][] = ['added', 'modified', 'deleted', 'checkpoint'];

/**
 * Follows a list with a watch from its checkpoint, and whenever that watch ends or fails, starts another from
 * the last checkpoint, with no new list. Each subscription has a checkpoint of its own.
 *
 * The source emits `reset`, an `added` for each object and then a `checkpoint`. A watch emits the connection
 * state `live` once it is accepted, and a `checkpoint` after each change; one that tells no states is `live` from
 * its first change. `synced` waits for the first `live` after a snapshot, and is added if the source has none. A
 * source may also go on as the first watch itself, as a streaming list does.
 *
 * A watch that completes is renewed at once; one that fails is announced as an `Interruption` first. The
 * operator fails only when it has nothing to resume from: the list failed, the checkpoint has expired (a 410),
 * a frame could not be decoded, or three watches in a row ended at once with nothing.
 *
 * @example
 * ```ts
 * import { type KrmObject, type WatchSignal, reconnectWithBackoff, relistOn410, resumeFromCheckpoint } from 'krm-rx';
 * import { Subject, map, mergeMap, mergeWith, take } from 'rxjs';
 * import { ajax } from 'rxjs/ajax';
 * import { webSocket } from 'rxjs/webSocket';
 *
 * // A backend of your own, which serves a list and the changes since a version.
 * const list$ = ajax.getJSON<{ items: KrmObject[]; version: string }>('/api/widgets').pipe(
 *   mergeMap(({ items, version }): WatchSignal[] => [
 *     { type: 'reset' },
 *     ...items.map((object) => ({ type: 'added' as const, object })),
 *     { type: 'checkpoint', version },
 *   ]),
 * );
 * const live: WatchSignal = { type: 'connection', state: { status: 'live' } };
 * const watch = (since: string) => {
 *   const opened$ = new Subject<Event>();
 *   const url = `wss://example.com/api/widgets?since=${since}`;
 *   return webSocket<KrmObject>({ url, openObserver: opened$ }).pipe(
 *     mergeMap((object): WatchSignal[] => [
 *       { type: 'modified', object },
 *       { type: 'checkpoint', version: object.metadata.resourceVersion },
 *     ]),
 *     mergeWith(opened$.pipe(take(1), map(() => live))),
 *   );
 * };
 *
 * // Listed at 10, changed at 11, and then the socket breaks: the next call is watch('11').
 * const events$ = list$.pipe(resumeFromCheckpoint(watch), relistOn410(), reconnectWithBackoff());
 * ```
 */
export function resumeFromCheckpoint<T = KrmObject>(
  watch: (checkpoint: string) => ObservableInput<WatchSignal<T>>,
  options: ResumeOptions = {},
): OperatorFunction<WatchSignal<T>, WatchSignal<T>> {
  refuseNearMisses('the options of resumeFromCheckpoint()', options, { probe: 'function' });
  const { probe = () => EMPTY } = options;
  checkFunctions({ watch, probe });

  return (list$) =>
    defer(() => {
      let state = LISTING;
      let synced = false;

      const open = (from: Recovery): Observable<WatchSignal<T>> => {
        if (from.phase === 'listing') {
          synced = false;
          return list$;
        }
        const watch$ = defer(() => watch(from.checkpoint));
        if (from.phase === 'watching') return watch$;
        return defer(() => probe(from.checkpoint)).pipe(ignoreElements(), concatWith(watch$));
      };

      const attempt$ = defer(() => {
        let since = asyncScheduler.now();
        // A watch can be `live` by presumption. It is `accepted` only once the server has confirmed that.
        let live = false;
        let accepted = false;
        let progressed = false;
        const resumed = state.phase !== 'listing';
        const isEmpty = (): boolean => !progressed && asyncScheduler.now() - since < EMPTY_WATCH_MS;

        const follow = (signal: WatchSignal<T>): WatchSignal<T>[] => {
          if (resumed && !live && state.phase !== 'listing' && PROGRESS.includes(signal.type)) {
            // A watch that delivers has been accepted, whether or not it says so.
            return [...follow(connectionEvent('live')), ...follow(signal)];
          }
          if (signal.type === 'checkpoint') {
            // A bookmark can repeat the version, which is no progress.
            if (state.phase !== 'listing' && state.checkpoint === signal.version) return [];
            state = watchingFrom(signal.version);
            progressed = true;
          } else if (signal.type === 'reset') {
            // Resuming in the middle of a snapshot would skip the rest of it.
            state = LISTING;
            synced = false;
          } else if (signal.type === 'synced') {
            synced = live;
            if (!live) return [];
          } else if (announcesLive(signal)) {
            if (!live) since = asyncScheduler.now();
            live = true;
            accepted ||= !isPresumed(signal);
            if (synced) return [signal];
            synced = true;
            return [{ type: 'synced' }, signal];
          }
          return [signal];
        };

        const renew = (): Observable<WatchSignal<T>> => {
          if (state.phase === 'listing' && !live) {
            throw new KrmError('DISCONNECTED', 'The list ended without a checkpoint.');
          }
          if (isEmpty()) throw new KrmError('DISCONNECTED', 'The watch ended at once, with nothing.');
          // A source that went on as a watch, and gave no checkpoint, can only start over.
          if (state.phase === 'listing') return of(connectionEvent('connecting'));
          state = watchingFrom(state.checkpoint);
          return EMPTY;
        };

        const recover = (thrown: unknown): Observable<WatchSignal<T>> => {
          const error = toWatchError(thrown);
          state = afterFailure(state, { error, accepted, empty: isEmpty() });
          if (state.phase === 'listing') throw thrown;
          return interrupt(error);
        };

        return open(state).pipe(mapToMany(follow), concatWith(defer(renew)), catchError(recover));
      });
      return attempt$.pipe(repeat());
    });
}
