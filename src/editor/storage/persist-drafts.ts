import { EMPTY, type Observable, Subscription, fromEvent } from 'rxjs';
import { KrmError } from '../../api/error.js';
import { refuseNearMisses } from '../../api/near-miss.js';
import { type Editors, sessionsOf } from '../conditional-editors.js';
import type { Sessions } from '../sessions.js';
import { DraftKeeper } from './draft-keeper.js';
import { DraftRestorer } from './draft-restorer.js';
import { DEFAULT_MAX_AGE_MS, type DraftLocation, Shelf } from './shelf.js';
import { type PersistenceState, StorageReport } from './storage-report.js';

/** Options of `persistDrafts`. */
export interface PersistOptions extends DraftLocation {
  /** How long a draft is kept after a page last stored it. It may be `Infinity`. Default 7 days. */
  readonly maxAgeMs?: number | undefined;
}

/** The link between a set of editors and a storage. */
export interface DraftPersistence {
  /** The state now. */
  readonly state: PersistenceState;
  /** The state now and after each change. It completes on `close()`, and when the editors close. */
  readonly state$: Observable<PersistenceState>;
  /** Stops storing. What is stored stays, as it does when the editors close. */
  close(): void;
}

// A set of editors keeps its name for its items, however often it is linked to a storage.
const pages = /* @__PURE__ */ new WeakMap<Sessions, string>();

/**
 * Keeps the drafts of a set of editors in Web Storage, and restores those that an earlier page left there for the
 * same key and scope. Each edit is stored at once, and each write before it is sent. What `exportDraft` leaves out
 * is not stored. A storage that fails is reported in `state.problems`, and never throws or changes a draft.
 *
 * A draft comes back when the store's list has its object. It merges and conflicts as if the page had only lost its
 * connection, and a write that was in flight owes a read.
 *
 * - If the object has gone, the draft is a recovery copy. It holds only the identity and the edited fields, with an
 *   empty `resourceVersion`, which is too little to create the object again.
 * - A running `autosave` sends what is restored. One that starts later finds a conflict where typing went on during
 *   a save that the reload cut off.
 * - Editors of different scopes can share a key. Two sets of editors on one scope need one each.
 *
 * With `localStorage`, a new tab starts with a copy of the newest draft of each object, and each tab stores its own.
 *
 * - A copy from a tab that is still open becomes the new tab's own when it is edited or saved.
 * - The draft of an open tab does not expire. If it is older than `maxAgeMs` and another tab removes it, whether as
 *   expired or with `clearDrafts`, the open tab stores it again.
 * - A tab that the browser has frozen cannot answer for its draft. If another takes that over and discards it, the
 *   first stores it again only at its next edit.
 *
 * @example
 * ```ts
 * import { type Editors, persistDrafts } from 'krm-rx';
 *
 * declare const editors: Editors;
 *
 * const drafts = persistDrafts(editors, { storage: () => sessionStorage, key: 'production/ada' });
 * drafts.state$.subscribe(({ restored, problems }) => console.log(restored, problems));
 * ```
 */
export function persistDrafts<T>(editors: Editors<T>, options: PersistOptions): DraftPersistence {
  const sessions = sessionsOf(editors);
  refuseNearMisses('the options of persistDrafts', options, {
    storage: ['object', 'function'],
    key: 'string',
    maxAgeMs: 'number',
  });
  const shelf = new Shelf({ ...options });
  const { maxAgeMs = DEFAULT_MAX_AGE_MS } = options;
  if (typeof maxAgeMs !== 'number' || !(maxAgeMs > 0))
    throw new KrmError('INVALID_ARGUMENT', 'maxAgeMs must be a number above 0.');

  const { core } = sessions;
  const report = new StorageReport(core.queue);
  const page = pages.get(sessions) ?? Math.random().toString(36).slice(2);
  pages.set(sessions, page);
  const keeper = new DraftKeeper({ shelf, scope: core.scope, page, maxAgeMs, report });
  const restorer = new DraftRestorer({ sessions, shelf, keeper, report });
  const running = new Subscription(() => {
    core.listeners.delete(restorer);
    keeper.leave();
    report.complete();
  });

  core.queue.batch(() => {
    running.add(
      sessions.transitions$.subscribe({
        next: (transition) => keeper.follow(transition),
        complete: () => running.unsubscribe(),
      }),
    );
    if (running.closed) return;
    running.add(pageEvents('pagehide').subscribe(() => keeper.leave()));
    running.add(
      pageEvents('storage').subscribe(({ key, newValue }) => {
        if (key === null) return;
        if (newValue === null) keeper.removedElsewhere(key);
        else keeper.writtenElsewhere(key);
      }),
    );
    core.listeners.add(restorer);
    restorer.start(maxAgeMs);
    for (const session of sessions.unsaved.map((uid) => sessions.get(uid)))
      if (session) keeper.keep(session.current);
  });

  return {
    get state() {
      return report.state;
    },
    state$: report.state$,
    close: () => running.unsubscribe(),
  };
}

/**
 * Removes every stored draft of a key, those that cannot be read included, and says whether the storage allowed
 * it. Call it at sign-out, after closing the editors: one that is still open stores its draft at the next edit.
 *
 * @example
 * ```ts
 * import { clearDrafts } from 'krm-rx';
 *
 * clearDrafts({ storage: () => sessionStorage, key: 'production/ada' });
 * ```
 */
export function clearDrafts(location: DraftLocation): boolean {
  refuseNearMisses('the options of clearDrafts', location, {
    storage: ['object', 'function'],
    key: 'string',
  });
  const shelf = new Shelf({ ...location });
  try {
    for (const name of shelf.names()) shelf.remove(name);
    return true;
  } catch {
    return false;
  }
}

function pageEvents<Name extends keyof WindowEventMap>(name: Name): Observable<WindowEventMap[Name]> {
  return 'addEventListener' in globalThis ? fromEvent<WindowEventMap[Name]>(globalThis, name) : EMPTY;
}
