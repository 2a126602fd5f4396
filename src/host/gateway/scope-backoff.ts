import { type MonoTypeOperatorFunction, asyncScheduler, defer, tap } from 'rxjs';
import { KrmError } from '../../api/error.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import type { StreamEvent } from '../../streams/events.js';
import { backoffMs } from '../../streams/operators/backoff.js';

/** Keeps a watch from starting while its scope is paused. */
export type ScopeBackoff = (scope: Scope) => MonoTypeOperatorFunction<StreamEvent>;

interface Pause {
  readonly failures: number;
  readonly until: number;
}

// Short, since each page waits out a backoff of its own on top.
const BACKOFF = { maxMs: 5000 };

// One wrong header must not close a scope to everybody for days.
const MAX_RETRY_AFTER_MS = 300_000;

// Pages choose the scopes, so only the latest are remembered.
const MAX_SCOPES = 1000;

/**
 * Remembers the failures of a scope's watches beyond their end. Otherwise each subscriber that came would
 * start a watch with no history, and ask again a cluster that has just said to wait.
 */
export function scopeBackoff(): ScopeBackoff {
  const pauses = new Map<string, Pause>();

  const pause = (key: string, retryAfterMs = 0): void => {
    const failures = (pauses.get(key)?.failures ?? 0) + 1;
    const waitMs = Math.max(backoffMs(failures, 0, BACKOFF), Math.min(retryAfterMs, MAX_RETRY_AFTER_MS));
    pauses.delete(key);
    pauses.set(key, { failures, until: asyncScheduler.now() + waitMs });
    const [oldest = key] = pauses.keys();
    if (pauses.size > MAX_SCOPES) pauses.delete(oldest);
  };

  return (scope) => (events$) =>
    defer(() => {
      const key = JSON.stringify(scope);
      const retryAfterMs = (pauses.get(key)?.until ?? 0) - asyncScheduler.now();
      if (retryAfterMs > 0) {
        throw new KrmError('UPSTREAM_UNAVAILABLE', 'The scope has just failed.', { retryAfterMs });
      }
      return events$.pipe(
        tap((event) => {
          if (event.type !== 'connection') return;
          if (event.state.status === 'retrying') pause(key, event.state.error.retryAfterMs);
          if (event.state.status === 'live') pauses.delete(key);
        }),
      );
    });
}
