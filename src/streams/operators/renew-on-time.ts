import { type Observable, connect, defer, map, merge, repeat, takeUntil, timer } from 'rxjs';
import type { WatchSignal } from '../native/watch-request.js';

/** A watch's signals, and word that its renewal is taking long. */
export type RenewedSignal = WatchSignal | { readonly type: 'renewal-slow' };

// A gap this short is not worth disabling Save for: a write still carries its precondition.
const RENEWAL_GRACE_MS = 1000;

/** Watches again as soon as the server ends a watch on time, and says so only when that takes long. */
export function renewOnTime(watch$: Observable<WatchSignal>): Observable<RenewedSignal> {
  const renewal$ = watch$.pipe(
    connect((signals$) =>
      merge(
        timer(RENEWAL_GRACE_MS).pipe(
          map((): RenewedSignal => ({ type: 'renewal-slow' })),
          takeUntil(signals$),
        ),
        signals$,
      ),
    ),
  );
  return defer(() => {
    let watches = 0;
    return defer(() => (watches++ ? renewal$ : watch$)).pipe(repeat());
  });
}
