import { Observable, defer, filter, finalize, share, tap } from 'rxjs';
import { type Change, isUpdate } from './project-events.js';
import { SYNCED, type Update } from './wire.js';

/** Gives the updates for a key. `watch$` is used only if nobody is subscribed to that key. */
export type SharedWatches = (key: string, watch$: Observable<Change>) => Observable<Update>;

/** One upstream watch for all subscribers of a key, which ends when the last of them leaves. */
export function sharedWatches(): SharedWatches {
  const running = new Map<string, Observable<Update>>();
  return (key, watch$) =>
    defer(() => {
      const updates$ =
        running.get(key) ?? shareWithSnapshot(watch$.pipe(finalize(() => running.delete(key))));
      running.set(key, updates$);
      return updates$;
    });
}

/** Shares a watch. A late subscriber gets the snapshot as far as it has come, and then what the others get. */
function shareWithSnapshot(watch$: Observable<Change>): Observable<Update> {
  const members = new Map<string, Update>();
  let reset: Update | undefined;
  let synced = false;

  const record = (change: Change): void => {
    if (change.type === 'reset') {
      members.clear();
      reset = change;
      synced = false;
    } else if (!('uid' in change)) {
      synced = true;
    } else if (change.type === 'deleted') {
      members.delete(change.uid);
    } else {
      members.set(change.uid, { ...change, type: 'added' });
    }
  };
  const live$ = watch$.pipe(tap(record), filter(isUpdate), share());
  // Not `concat`, which would stand between the watch and each subscriber for every later event.
  return new Observable((subscriber) => {
    if (reset) subscriber.next(reset);
    for (const member of members.values()) subscriber.next(member);
    if (synced) subscriber.next(SYNCED);
    return live$.subscribe(subscriber);
  });
}
