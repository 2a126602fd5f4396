import {
  type Observable,
  asyncScheduler,
  concat,
  connect,
  defer,
  filter,
  map,
  merge,
  repeat,
  takeUntil,
  tap,
  timer,
} from 'rxjs';
import { toKrmError } from '../../api/error.js';
import { mapToMany } from '../../api/map-to-many.js';
import { connectionEvent } from '../events.js';
import { type WatchSignal, announcesLive } from '../operators/signals.js';
import type { Collection, Query } from './collection.js';
import { PRESUME_AFTER_MS, presumeAccepted } from './presume-accepted.js';
import { probe } from './probe.js';
import { type WatchPart, toSignals, watchOnce } from './watch-request.js';

// Under a minute passes the idle limits of common proxies, and has Kubernetes check RBAC that often.
const WATCH_SECONDS = 45;
const JITTER_SECONDS = 10;

// The API server sends a watch's headers at once, or after 3 s when its cache is behind.
const HELD_BACK_MS = 10_000;

// A buffering proxy releases a response at its end. That must come before the wait for headers runs out.
const HELD_BACK_SECONDS = 12;

// Headers this close to the end were released by it. Held headers and nothing to send look the same.
const RELEASED_BY_END_MS = 500;

// A gap this short is not worth disabling Save for: a write still carries its precondition.
const RENEWAL_GRACE_MS = 1000;

// Where headers may be held, a renewal needs the time to be presumed, and as long again for the probe.
const PRESUMED_RENEWAL_GRACE_MS = 2 * PRESUME_AFTER_MS;

// Headers that a frame follows this closely may have been released by it.
const RELEASED_BY_FRAME_MS = 100;

// One presumed watch that never ends is a dead link. Two in a row are something on the way that swallows watches.
const MAX_WRONG_PRESUMPTIONS = 2;

/** Makes the WATCH requests of one subscription, and fits each to what the earlier ones showed of the route. */
export class Watcher {
  readonly #collection: Collection;
  readonly #random: () => number;
  readonly #presumeLive: boolean;
  /** Whether the last watch ended on time, which makes the next one a renewal. */
  #endedOnTime = false;
  /** Whether a proxy seems to buffer whole responses, so that watches should be short. */
  #heldBack = false;
  /** Whether headers seem to wait for the first byte, so that a renewal needs longer to be `live`. */
  #headersMayBeHeld = false;
  /** How many watches were presumed to be accepted and never ended, since headers last arrived. */
  #wrongPresumptions = 0;

  constructor(
    collection: Collection,
    options: { readonly random: () => number; readonly presumeLive: boolean },
  ) {
    this.#collection = collection;
    this.#random = options.random;
    this.#presumeLive = options.presumeLive;
  }

  /** Watches from a checkpoint. */
  watchFrom(checkpoint: string): Observable<WatchSignal> {
    const signals$ = this.#watch(checkpoint);
    return this.#endedOnTime ? this.#renewal(signals$) : signals$;
  }

  /**
   * Watches a resource whose lists have no version. It has no history to resume from, so no checkpoints, and
   * each renewal starts with `snapshot$`: nothing else would show what was deleted between two watches.
   */
  watchFromNow(snapshot$: Observable<WatchSignal>): Observable<WatchSignal> {
    const watch$ = defer(() => this.#watch(undefined)).pipe(filter(({ type }) => type !== 'checkpoint'));
    const renewal$ = defer(() => this.#renewal(concat(snapshot$, watch$)));
    return concat(watch$, renewal$.pipe(repeat()));
  }

  /** Asks for every object and then the changes, in one response. That always has a first byte. */
  streamList(): Observable<WatchPart> {
    return this.#request(this.#collection, {
      sendInitialEvents: 'true',
      resourceVersionMatch: 'NotOlderThan',
    });
  }

  get #presumes(): boolean {
    return this.#presumeLive && this.#wrongPresumptions < MAX_WRONG_PRESUMPTIONS;
  }

  /** The renewal of a watch that ended on time says `connecting` only if it is slow. */
  #renewal(signals$: Observable<WatchSignal>): Observable<WatchSignal> {
    const graceMs = this.#presumes && this.#headersMayBeHeld ? PRESUMED_RENEWAL_GRACE_MS : RENEWAL_GRACE_MS;
    const slow$ = timer(graceMs).pipe(map(() => connectionEvent('connecting')));
    return signals$.pipe(
      connect((shared$) => merge(slow$.pipe(takeUntil(shared$.pipe(filter(announcesLive)))), shared$)),
    );
  }

  #watch(resourceVersion: string | undefined): Observable<WatchSignal> {
    const collection = this.#collection;
    const transport = this.#presumes
      ? presumeAccepted(collection.transport, probe(collection, resourceVersion))
      : collection.transport;
    return this.#request({ ...collection, transport }, { resourceVersion }).pipe(mapToMany(toSignals));
  }

  #request(collection: Collection, start: Query): Observable<WatchPart> {
    return defer(() => {
      const sentAt = asyncScheduler.now();
      let waitMs: number | undefined;
      let acceptedAfterMs = 0;
      let presumed = false;

      const observe = (part: WatchPart): void => {
        const elapsedMs = asyncScheduler.now() - sentAt;
        waitMs ??= elapsedMs;
        if (part.type === 'accepted') {
          presumed = part.presumed;
          acceptedAfterMs = elapsedMs;
          this.#headersMayBeHeld = waitMs > RENEWAL_GRACE_MS;
          if (!presumed) this.#wrongPresumptions = 0;
        } else if (elapsedMs - waitMs < RELEASED_BY_FRAME_MS) {
          this.#headersMayBeHeld = true;
        }
      };
      const ended = (error?: unknown): void => {
        this.#endedOnTime = error === undefined;
        const lastedMs = asyncScheduler.now() - sentAt;
        // A presumed watch is accepted after 4 s even if a proxy buffers it. That shows in when its real headers came.
        const cameAtEnd = this.#endedOnTime && lastedMs - acceptedAfterMs < RELEASED_BY_END_MS;
        this.#heldBack = cameAtEnd || (waitMs ?? lastedMs) >= HELD_BACK_MS;
        if (presumed && toKrmError(error).code === 'TIMEOUT') this.#wrongPresumptions++;
      };

      const seconds = this.#heldBack ? HELD_BACK_SECONDS : WATCH_SECONDS;
      return watchOnce(collection, start, seconds + Math.round(this.#random() * JITTER_SECONDS)).pipe(
        tap({ next: observe, error: ended, complete: ended }),
      );
    });
  }
}
