import type { ObservableInput } from 'rxjs';
import type { KrmError } from '../../api/error.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import type { StreamEvent } from '../events.js';

/**
 * Everything up to this version has been emitted, so a watch from it would miss nothing. A list ends with one, and a
 * watch emits one after each change.
 */
export interface Checkpoint {
  readonly type: 'checkpoint';
  readonly version: string;
}

/**
 * An operator has met a failure that it can recover from, and is about to try again. `reconnectWithBackoff`
 * answers this item. Where nothing does, the next attempt comes after a second, or after the server's
 * `Retry-After`, and an error that waiting would not mend is thrown then.
 */
export interface Interruption {
  readonly type: 'interrupted';
  readonly error: KrmError;
  /** Holds the next attempt back until `ready` emits or completes. Call it within that second. */
  readonly waitUntil: (ready: ObservableInput<unknown>) => void;
}

/** `live` on the strength of silence alone. It does not count as health, so it never resets the backoff. */
export interface PresumedLive {
  readonly type: 'connection';
  readonly state: { readonly status: 'live' };
  readonly presumed: true;
}

/** What the watch operators take and pass to each other. `reconnectWithBackoff` leaves only stream events. */
export type WatchSignal<T = KrmObject> = StreamEvent<T> | Checkpoint | Interruption;

/** A connection that stayed live this long was healthy, even if nothing happened on it. */
export const HEALTHY_MS = 30_000;

/** True for an event that announces `live`, presumed or not. */
export function announcesLive(signal: WatchSignal<unknown>): boolean {
  return signal.type === 'connection' && signal.state.status === 'live';
}

/** True for a `live` that the server has not confirmed. */
export function isPresumed(signal: WatchSignal<unknown>): boolean {
  return 'presumed' in signal;
}
