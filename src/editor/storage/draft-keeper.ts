import { asyncScheduler } from 'rxjs';
import type { Scope } from '../../api/kubernetes/scope.js';
import { equal } from '../../json/equal.js';
import type { Transition } from '../session/events.js';
import type { SessionState } from '../session/session-state.js';
import { savedOf } from './export-draft.js';
import type { SavedDraft } from './saved-draft.js';
import { type Item, type Shelf, isExpired, uidIn } from './shelf.js';
import { type DraftProblem, type StorageReport, storageProblem } from './storage-report.js';

/** What a `DraftKeeper` works with. */
interface Parts {
  readonly shelf: Shelf;
  readonly scope: Scope;
  /** Tells this page's items from those of others. */
  readonly page: string;
  readonly maxAgeMs: number;
  readonly report: StorageReport;
}

/** A restored draft that nobody has edited or saved on this page. */
interface Copy {
  /** The items that it came from. */
  readonly sources: readonly string[];
  /** The tab that wrote one of them is still open. */
  hasOwner: boolean;
}

/** Keeps one page's items in step with its drafts. Its maps are by UID. */
export class DraftKeeper {
  readonly #parts: Parts;
  /** This page's items. */
  readonly #stored = new Map<string, Item>();
  /** The items that drafts were restored from. They go only once this page's own item is safe. */
  readonly #adopted = new Map<string, readonly string[]>();
  readonly #copies = new Map<string, Copy>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** True for the name of one of this page's items. */
  owns(name: string): boolean {
    return name === this.#nameOf(uidIn(name) ?? '');
  }

  follow({ event, after }: Transition): void {
    if (event.type === 'edited' || event.type === 'write-started') this.#copies.delete(uidOf(after));
    this.keep(after);
  }

  /** Stores a session's draft, or removes its item if there is nothing to keep. */
  keep(state: SessionState): void {
    const { shelf, report } = this.#parts;
    const [uid, draft] = [uidOf(state), savedOf(state)];
    const obstacles: DraftProblem[] = draft?.omitted.length
      ? [{ type: 'omitted', uid, paths: draft.omitted }]
      : [];
    const wanted = this.#copies.get(uid)?.hasOwner ? undefined : draft;
    try {
      if (!equal(wanted, this.#stored.get(uid)?.draft)) this.#put(uid, wanted);
      for (const name of this.#adopted.get(uid) ?? []) shelf.remove(name);
      this.#adopted.delete(uid);
    } catch (error) {
      obstacles.push(storageProblem(error, uid));
    }
    report.setObstacles(uid, obstacles);
    if (!draft) report.setRestored(uid, false);
  }

  /**
   * Takes over the items that a session's draft came from, so that it does not return once it is discarded.
   * `isCopy` says that the session held no work of its own before.
   */
  adopt(state: SessionState, sources: readonly string[], isCopy: boolean): void {
    this.#adopted.set(uidOf(state), sources);
    if (isCopy) this.#copies.set(uidOf(state), { sources, hasOwner: false });
    this.keep(state);
  }

  /**
   * A new tab cannot tell this page from one that has gone, and takes its item over, or removes it as too old. It
   * is then written again. Any other item that has gone was cleared on purpose, as at a sign-out.
   */
  removedElsewhere(name: string): void {
    const { shelf, scope, maxAgeMs } = this.#parts;
    const uid = uidIn(name) ?? '';
    const item = this.#stored.get(uid);
    if (item?.name !== name) return;
    const isTakenOver = (): boolean => shelf.names(scope).some((other) => uidIn(other) === uid);
    this.#reporting(uid, () => {
      if (isExpired(item, maxAgeMs) || isTakenOver()) this.#put(uid, item.draft);
    });
  }

  /**
   * An item that this page took over is back, so its tab is open, and the draft is that tab's to keep. Were the copy
   * here stored too, it would return long after the person has finished or discarded the draft there.
   */
  writtenElsewhere(name: string): void {
    const uid = uidIn(name) ?? '';
    const copy = this.#copies.get(uid);
    if (!copy?.sources.includes(name)) return;
    this.#reporting(uid, () => {
      // The event can be about a write from before this page removed the item.
      if (!this.#parts.shelf.has(name)) return;
      copy.hasOwner = true;
      this.#adopted.delete(uid);
      this.#put(uid, undefined);
    });
  }

  /** Makes this page's items the newest, so that after a reload it gets its own drafts and not another tab's. */
  leave(): void {
    for (const [uid, { name, draft }] of this.#stored) {
      this.#reporting(uid, () => {
        if (this.#parts.shelf.has(name)) this.#put(uid, draft);
      });
    }
  }

  #reporting(uid: string, useStorage: () => void): void {
    try {
      useStorage();
    } catch (error) {
      this.#parts.report.add(storageProblem(error, uid));
    }
  }

  #put(uid: string, draft: SavedDraft | undefined): void {
    const name = this.#nameOf(uid);
    if (draft) {
      const item = { name, draft, savedAt: asyncScheduler.now() };
      this.#parts.shelf.write(item);
      this.#stored.set(uid, item);
    } else {
      this.#parts.shelf.remove(name);
      this.#stored.delete(uid);
    }
  }

  #nameOf(uid: string): string {
    const { shelf, scope, page } = this.#parts;
    return shelf.nameOf(scope, uid, page);
  }
}

function uidOf({ draft }: SessionState): string {
  return draft.server.metadata.uid;
}
