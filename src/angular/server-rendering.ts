import type { StateKey, TransferState } from '@angular/core';
import { type MonoTypeOperatorFunction, NEVER, concat, defer, startWith, takeWhile, tap } from 'rxjs';
import type { Transport } from '../api/http/transport.js';
import type { StreamEvent } from '../streams/events.js';

/** Where a server render leaves one scope's objects for the browser. */
export interface Handover {
  readonly state: TransferState;
  readonly key: StateKey<StreamEvent[]>;
}

/** Accepts each watch without sending it. A native snapshot is complete only once its watch is accepted. */
export function withoutWatches(transport: Transport): Transport {
  return (request) =>
    request.kind === 'watch' ? NEVER.pipe(startWith({ status: 200, headers: {} })) : transport(request);
}

/** On the server: ends a stream at its first snapshot, and hands that on if it may. */
export function firstSnapshot(handover: Handover | undefined): MonoTypeOperatorFunction<StreamEvent> {
  return (events$) =>
    defer(() => {
      const snapshot: StreamEvent[] = [];
      return events$.pipe(
        tap((event) => {
          if (event.type !== 'connection') snapshot.push(event);
          if (event.type === 'synced') handover?.state.set(handover.key, snapshot);
        }),
        takeWhile(({ type }) => type !== 'synced', true),
      );
    });
}

/** In the browser: begins with the snapshot that the page was rendered from, so that hydration finds its rows. */
export function afterHandover({ state, key }: Handover): MonoTypeOperatorFunction<StreamEvent> {
  return (events$) =>
    defer(() => {
      const snapshot = state.get(key, []);
      state.remove(key);
      return concat(snapshot, events$);
    });
}
