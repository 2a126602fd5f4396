import { asyncScheduler } from 'rxjs';
import type { KrmError } from '../../api/error.js';
import { isTransient } from './failures.js';
import { HEALTHY_MS } from './signals.js';

// A starting API server answers 403 until it has loaded its RBAC rules.
const FORBIDDEN_RETRIES = 3;

/** Counts one stream's failures in a row. Only progress, or a long time of being live, starts it over. */
export class FailureCount {
  #failures = 0;
  #liveSince: number | undefined;
  #presumed = false;
  #forbiddenRetriesLeft: number | undefined;

  /** The stream is live. `presumed` says that the server has not confirmed it. */
  live(presumed: boolean): void {
    this.#creditHealth();
    this.#liveSince ??= asyncScheduler.now();
    this.#presumed = presumed;
    // A 403 that is slow to come follows a presumption each time, and must not renew its own retries.
    if (presumed) this.#forbiddenRetriesLeft ??= FORBIDDEN_RETRIES;
    else this.#forbiddenRetriesLeft = FORBIDDEN_RETRIES;
  }

  /** A snapshot begins, or the connection has failed. */
  notLive(): void {
    this.#creditHealth();
    this.#liveSince = undefined;
  }

  /** Data arrived. It is progress only while live: headers and lists also come from a broken server. */
  data(): void {
    if (this.#liveSince !== undefined) this.#failures = 0;
  }

  /** Counts a failure. Gives its number in the row, and whether another attempt is worth making. */
  failed(error: KrmError): { readonly attempt: number; readonly retryable: boolean } {
    this.notLive();
    const attempt = ++this.#failures;
    if (error.code !== 'FORBIDDEN') return { attempt, retryable: isTransient(error) };
    const retriesLeft = this.#forbiddenRetriesLeft ?? 0;
    this.#forbiddenRetriesLeft = retriesLeft - 1;
    return { attempt, retryable: retriesLeft > 0 };
  }

  #creditHealth(): void {
    if (this.#presumed || this.#liveSince === undefined) return;
    if (asyncScheduler.now() - this.#liveSince >= HEALTHY_MS) this.#failures = 0;
  }
}
