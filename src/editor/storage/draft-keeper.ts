import { asyncScheduler } from 'rxjs';
import type { Scope } from '../../api/kubernetes/scope.js';
import { equal } from '../../json/equal.js';
import type { SessionState } from '../session/session-state.js';
import { savedOf } from './export-draft.js';
import type { SavedDraft } from './saved-draft.js';
import { type Shelf, uidIn } from './shelf.js';
import { type DraftProblem, type StorageReport, storageProblem } from './storage-report.js';

/** Keeps one page's items in step with its drafts. */
export class DraftKeeper {
  readonly #shelf: Shelf;
  readonly #scope: Scope;
  readonly #report: StorageReport;
  readonly #page = Math.random().toString(36).slice(2);
  /** What this page's items hold, by UID. */
  readonly #stored = new Map<string, SavedDraft>();
  /** The items that drafts were restored from. They go only once this page's own item is safe. */
  readonly #adopted = new Map<string, readonly string[]>();

  constructor(shelf: Shelf, scope: Scope, report: StorageReport) {
    this.#shelf = shelf;
    this.#scope = scope;
    this.#report = report;
  }

  /** Stores a session's draft, or removes its item if there is nothing to keep. */
  keep(state: SessionState): void {
    const { uid } = state.draft.server.metadata;
    const draft = savedOf(state);
    const obstacles: DraftProblem[] = draft?.omitted.length
      ? [{ type: 'omitted', uid, paths: draft.omitted }]
      : [];
    try {
      if (!equal(draft, this.#stored.get(uid))) this.#put(uid, draft);
      for (const name of this.#adopted.get(uid) ?? []) this.#shelf.remove(name);
      this.#adopted.delete(uid);
    } catch (error) {
      obstacles.push(storageProblem(error, uid));
    }
    this.#report.setObstacles(uid, obstacles);
    if (!draft) this.#report.setRestored(uid, false);
  }

  /** Takes over the items that a session's draft came from, so that it does not return once it is discarded. */
  adopt(state: SessionState, names: readonly string[]): void {
    this.#adopted.set(state.draft.server.metadata.uid, names);
    this.keep(state);
  }

  /**
   * A new tab cannot tell this page from one that has been reloaded, and takes its item over. It is then written
   * again. An item that has gone with no other in its place was cleared on purpose, as at a sign-out.
   */
  removedElsewhere(name: string): void {
    const uid = uidIn(name);
    if (uid === undefined || name !== this.#nameOf(uid)) return;
    this.#rewrite(uid, () => this.#shelf.names(this.#scope).some((other) => uidIn(other) === uid));
  }

  /** Makes this page's items the newest, so that after a reload it gets its own drafts and not another tab's. */
  leave(): void {
    for (const uid of this.#stored.keys()) this.#rewrite(uid, () => this.#shelf.has(this.#nameOf(uid)));
  }

  #rewrite(uid: string, isWanted: () => boolean): void {
    const draft = this.#stored.get(uid);
    try {
      if (draft && isWanted()) this.#put(uid, draft);
    } catch (error) {
      this.#report.add(storageProblem(error, uid));
    }
  }

  #put(uid: string, draft: SavedDraft | undefined): void {
    const name = this.#nameOf(uid);
    if (draft) {
      this.#shelf.write({ name, draft, savedAt: asyncScheduler.now() });
      this.#stored.set(uid, draft);
    } else {
      this.#shelf.remove(name);
      this.#stored.delete(uid);
    }
  }

  #nameOf(uid: string): string {
    return this.#shelf.nameOf(this.#scope, uid, this.#page);
  }
}
