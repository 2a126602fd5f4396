import { NEVER, type Observable, forkJoin, filter, fromEvent, merge, race, take, timer } from 'rxjs';

/** How long to wait between attempts. */
export interface BackoffOptions {
  /** The longest first wait. Each further one doubles. Default 500. */
  readonly initialMs?: number | undefined;
  /** The wait stops doubling here. Default 30,000. */
  readonly maxMs?: number | undefined;
}

/** The wait before attempt number `attempt`. Jitter takes up to half off, so that clients spread out. */
export function backoffMs(
  attempt: number,
  jitter: number,
  { initialMs = 500, maxMs = 30_000 }: BackoffOptions = {},
): number {
  return Math.round(Math.min(initialMs * 2 ** (attempt - 1), maxMs) * (1 - jitter / 2));
}

/** Emits after `waitMs`, or when the browser wakes up, but never before `leastMs`. */
export function waitOrWake(waitMs: number, leastMs?: number): Observable<unknown> {
  const wake$ = browserWakes().pipe(take(1));
  return race(timer(waitMs), leastMs ? forkJoin([wake$, timer(leastMs)]) : wake$);
}

/** Emits for an `online` event, and for a return to the tab. A worker has only the first. */
function browserWakes(): Observable<unknown> {
  return merge(
    'addEventListener' in globalThis ? fromEvent(globalThis, 'online') : NEVER,
    typeof document === 'undefined'
      ? NEVER
      : fromEvent(document, 'visibilitychange').pipe(filter(() => document.visibilityState === 'visible')),
  );
}
