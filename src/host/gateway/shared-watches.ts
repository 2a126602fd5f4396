import { Observable, filter, finalize, share } from 'rxjs';
import { Position } from './position.js';
import type { Change } from './project-events.js';
import type { Feed } from './send-coalescing.js';
import { SharedState } from './shared-state.js';

/** Gives one subscriber's feed for a key, to be subscribed to at once. `watch$` is used only if the key has none. */
export type SharedWatches = (key: string, watch$: Observable<Change>) => Feed;

/** One upstream watch for all subscribers of a key, which ends when the last of them leaves. */
export function sharedWatches(): SharedWatches {
  const running = new Map<string, () => Feed>();
  return (key, watch$) => {
    const join = running.get(key) ?? shareWithState(watch$.pipe(finalize(() => running.delete(key))));
    running.set(key, join);
    return join();
  };
}

/** Shares a watch. A late subscriber is owed the snapshot as far as it has come, and then what the others get. */
function shareWithState(watch$: Observable<Change>): () => Feed {
  const state = new SharedState();
  const live$ = watch$.pipe(
    filter((change) => state.record(change)),
    share(),
  );
  return () => {
    const position = new Position(state);
    return {
      unsent: position,
      // Not `finalize`, which would stand between the watch and each subscriber for every event.
      updates$: new Observable((subscriber) => {
        subscriber.add(() => state.readers.delete(position));
        return live$.subscribe(subscriber);
      }),
    };
  };
}
