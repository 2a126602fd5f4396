import { equal } from '../../json/equal.js';
import type { RowChange } from '../../store/object-table.js';
import type { StoreListener } from '../../store/store-core.js';
import { isUnsaved } from '../session/session-state.js';
import type { Sessions } from '../sessions.js';
import type { DraftKeeper } from './draft-keeper.js';
import { restoreInto } from './restore-draft.js';
import { remainsOf } from './restored.js';
import { type Item, type Shelf, isExpired, uidIn } from './shelf.js';
import { type StorageReport, storageProblem } from './storage-report.js';

/** What a `DraftRestorer` works with. */
interface Parts {
  readonly sessions: Sessions;
  readonly shelf: Shelf;
  readonly keeper: DraftKeeper;
  readonly report: StorageReport;
}

/** Restores each stored draft once the store has its object, or is known not to have it. */
export class DraftRestorer implements StoreListener {
  readonly #parts: Parts;
  /** The names of the items that wait, by UID. */
  readonly #waiting = new Map<string, string[]>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Finds the items of the store's scope. Old ones go whatever their scope, which may never be opened again. */
  start(maxAgeMs: number): void {
    const { sessions, shelf, keeper, report } = this.#parts;
    this.#reporting(() => {
      const inScope = new Set(shelf.names(sessions.core.scope));
      for (const name of shelf.names()) {
        const [item, uid] = [shelf.read(name), uidIn(name)];
        if (typeof item === 'string') {
          if (inScope.has(name)) report.add({ type: item, ...(uid && { uid }) });
        } else if (keeper.owns(name)) {
          // An earlier persistDrafts() of these very editors left it. They hold whatever has become of it since.
          shelf.remove(name);
        } else if (item && uid && isExpired(item, maxAgeMs)) {
          shelf.remove(name);
          report.add({ type: 'expired', uid });
        } else if (uid && inScope.has(name)) {
          this.#waiting.set(uid, [...(this.#waiting.get(uid) ?? []), name]);
        }
      }
    });
    this.statusChanged();
  }

  rowChanged({ type, object }: RowChange): void {
    if (type === 'added') this.#restore(object.metadata.uid);
  }

  statusChanged(): void {
    const { synced, table } = this.#parts.sessions.core;
    for (const uid of this.#waiting.keys()) if (synced || table.rows.has(uid)) this.#restore(uid);
  }

  /** Restores the newest draft of an object. Mixing two tabs' drafts would make one that nobody wrote. */
  #restore(uid: string): void {
    const { sessions, shelf, keeper, report } = this.#parts;
    const names = this.#waiting.get(uid) ?? [];
    this.#waiting.delete(uid);
    // Another tab may have changed them while the list loaded.
    const items = this.#reporting(() => names.map((name) => shelf.read(name)).filter(isItem)) ?? [];
    const [newest] = items.sort((a, b) => b.savedAt - a.savedAt);
    if (!newest) return;

    const { draft } = newest;
    const session = sessions.open(sessions.core.table.rows.get(uid)?.object ?? remainsOf(draft));
    const isCopy = !isUnsaved(session.current);
    const { type } = restoreInto(session, draft);
    const copies = items.filter((item) => type === 'restored' && equal(item.draft.fields, draft.fields));
    if (copies.length < items.length) report.add({ type: 'waiting', uid });
    if (type !== 'restored') return;
    if (draft.omitted.length > 0) report.add({ type: 'lost', uid, paths: draft.omitted });
    report.setRestored(uid, session.current.draft.edits.length > 0);
    keeper.adopt(
      session.current,
      copies.map(({ name }) => name),
      isCopy,
    );
  }

  #reporting<Result>(useStorage: () => Result): Result | undefined {
    try {
      return useStorage();
    } catch (error) {
      this.#parts.report.add(storageProblem(error));
      return undefined;
    }
  }
}

function isItem(read: ReturnType<Shelf['read']>): read is Item {
  return typeof read === 'object';
}
