import type { Observable } from 'rxjs';
import { equal } from '../../json/equal.js';
import type { Keys } from '../../json/path.js';
import { deepFreeze } from '../../json/share.js';
import { Channel, type EmissionQueue } from '../../store/emissions.js';

/** Something that keeps a draft from outlasting the page, or kept one from coming back. More types may be added. */
export type DraftProblem =
  /** The latest edits are in memory only. Each further edit tries again. Without `uid`, nothing could be read. */
  | { readonly type: 'full' | 'blocked'; readonly uid?: string }
  /** Edits in these maps may hold secrets. They are not stored (`omitted`), or were gone after the reload (`lost`). */
  | { readonly type: 'omitted' | 'lost'; readonly uid: string; readonly paths: readonly Keys[] }
  /** An item could not be read, and has been left as it is. Only `clearDrafts` removes it. */
  | { readonly type: 'damaged' | 'newer-format'; readonly uid?: string }
  /** A draft stays in storage for a later page, because the editor holds other work. */
  | { readonly type: 'waiting'; readonly uid: string }
  /** A draft was older than `maxAgeMs`, and has been removed. */
  | { readonly type: 'expired'; readonly uid: string };

/** What a page can tell the person about their stored drafts. */
export interface PersistenceState {
  /** The UIDs whose drafts came from storage, until each is saved or discarded. */
  readonly restored: readonly string[];
  /** `full`, `blocked` and `omitted` go when they no longer hold. The others are about the start, and stay. */
  readonly problems: readonly DraftProblem[];
}

/** Collects a `PersistenceState`. */
export class StorageReport {
  state: PersistenceState = deepFreeze({ restored: [], problems: [] });
  readonly state$: Observable<PersistenceState>;
  readonly #states: Channel<PersistenceState>;

  constructor(queue: EmissionQueue) {
    this.#states = new Channel(queue, () => this.state);
    this.state$ = this.#states.values$;
  }

  /** Adds a problem that stays. */
  add(problem: DraftProblem): void {
    const { problems } = this.state;
    if (!problems.some((other) => equal(other, problem))) this.#set({ problems: [...problems, problem] });
  }

  /** Says what keeps one draft from being stored now, in place of what did before. */
  setObstacles(uid: string, obstacles: readonly DraftProblem[]): void {
    const isObstacle = (problem: DraftProblem): boolean =>
      problem.uid === uid && ['full', 'blocked', 'omitted'].includes(problem.type);
    const { problems } = this.state;
    if (equal(problems.filter(isObstacle), obstacles)) return;
    this.#set({ problems: [...problems.filter((problem) => !isObstacle(problem)), ...obstacles] });
  }

  setRestored(uid: string, isRestored: boolean): void {
    const { restored } = this.state;
    if (restored.includes(uid) === isRestored) return;
    this.#set({ restored: isRestored ? [...restored, uid] : restored.filter((other) => other !== uid) });
  }

  complete(): void {
    this.#states.complete();
  }

  #set(change: Partial<PersistenceState>): void {
    this.state = deepFreeze({ ...this.state, ...change });
    this.#states.emit(this.state);
  }
}

/** The problem behind what a storage threw. */
export function storageProblem(error: unknown, uid?: string): DraftProblem {
  const isFull = (error as Partial<Error> | undefined)?.name === 'QuotaExceededError';
  return { type: isFull ? 'full' : 'blocked', ...(uid && { uid }) };
}
