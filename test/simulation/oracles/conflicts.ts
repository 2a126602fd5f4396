import { KINDS } from '../kinds.js';
import {
  asStored,
  differences,
  fieldsOf,
  idOf,
  isOrder,
  isWithin,
  itemsOf,
  ordinal,
  overlap,
  sharesRegion,
  valueAt,
} from './fields.js';
import type { Deed, Ledger, Oracle } from './ledger.js';
import type { Revision, Write } from './write.js';

/** Something that happened at `id`, and justifies a conflict there for as long as it `holds`. */
interface Cause {
  readonly id: string;
  readonly holds?: (conflictId: string) => boolean;
}

/** Every conflict has a cause that the person has not dealt with: somebody else's write, or late typing. */
export class Conflicts implements Oracle {
  #causes: Cause[] = [];
  /** Every cause that there has been. */
  readonly #spent = new Set<Cause>();
  #version: number | undefined;

  constructor(
    private readonly ledger: Ledger,
    private readonly lateTyping: 'conflict' | 'keep',
  ) {}

  shown(previous): void {
    const { state, version, history, verdict } = this.ledger;
    // Without latency, a read can show a write before the cluster has announced it.
    if (version > (history.at(-1)?.version ?? version)) return;
    const since = this.#version ?? version;
    this.#version = version;
    for (const revision of version > since ? history : []) {
      if (revision.version > since && revision.version <= version) this.#note(revision);
    }
    for (const { path } of [...previous.redacted, ...state.redacted]) this.#causes.push({ id: idOf(path) });
    // Without an order of versions the store can go back, which looks like somebody's write.
    if (ordinal(state.server) < version) {
      const changed = differences(fieldsOf(previous.server), this.ledger.server);
      this.#causes.push(...changed.map((id) => ({ id })));
      return;
    }

    const conflicts: string[] = state.conflicts.map(({ path }) => idOf(path));
    for (const at of conflicts) {
      if (!this.#causes.some(({ id, holds }) => overlap(id, at) && (holds?.(at) ?? true)))
        verdict.fail('justified', `nobody has caused the conflict at ${at}`);
    }
    for (const cause of this.#causes) this.#spent.add(cause);
    // A conflict can hide behind a write. After that, a cause that has made none is spent.
    // The move of an item that the draft lacks has not been shown, so it is not.
    const isUnshown = (id: string) =>
      [...this.ledger.server.keys()].some(
        (it) =>
          isOrder(it) &&
          [it, ...itemsOf(it).filter((name) => !this.ledger.draft.has(name))].some((place) =>
            isWithin(place, id),
          ) &&
          !this.ledger.draft.has(it),
      );
    if (this.#causes.length > 0 && state.phase === 'idle' && this.ledger.unsettled().length === 0)
      this.#causes = this.#causes.filter(
        ({ id }) => isUnshown(id) || conflicts.some((at) => overlap(id, at)),
      );
  }

  acted(deed: Deed): void {
    if (deed.type !== 'type' && deed.type !== 'revert') return;
    for (const write of this.ledger.unsettled()) this.#typedLate(deed.id, write);
  }

  /** An undo can bring back an old conflict, or meet a change that made none at the time. */
  undone(): void {
    this.#causes = [...new Set([...this.#causes, ...this.#spent])];
  }

  /** A commit leaves out what was typed after its call, which makes that typing late. */
  sent(write: Write): void {
    for (const id of placesThatDiffer(write.result, this.ledger.state.draft)) this.#typedLate(id, write);
  }

  /** Only autosave takes a value for its own without the server's word, since a colleague may have written it too. */
  #typedLate(id: string, write: Write): void {
    const holds = (at: string) =>
      !write.underAutosave &&
      (this.lateTyping === 'conflict' || write.unacknowledged) &&
      placesThatDiffer(write.state.server, write.result).some((written) => overlap(written, at));
    this.#causes.push({ id, holds });
  }

  #note({ before, after, by, version }: Revision): void {
    if (!before || !after) return;
    if (!by || !this.ledger.writes.includes(by) || by.writtenOff) {
      this.#causes.push(...placesThatDiffer(before, after).map((id) => ({ id })));
      return;
    }
    // What admission makes of a write can be told from a colleague's work only by an acknowledged echo.
    const [now, wanted, echoShown] = [fieldsOf(after), asStored(by.mine), version === this.ledger.version];
    for (const id of new Set([...differences(fieldsOf(before), now), ...differences(by.base, wanted)])) {
      if (now.get(id) === wanted.get(id)) continue;
      const isOwn = (): boolean => {
        if (wanted.get(id) !== by.base.get(id)) return !by.unacknowledged;
        // Late typing that is kept stands on the whole of a written list, with the defaults that it got.
        const keeps = this.lateTyping === 'keep' || by.underAutosave;
        return keeps && by.heard === 200 && by.changed.some((it) => sharesRegion(it, id));
      };
      this.#causes.push({ id, holds: () => !echoShown || !isOwn() });
    }
  }
}

export function placesThatDiffer(a, b): string[] {
  return [...differences(fieldsOf(a), fieldsOf(b)), ...wholesThatDiffer(a, b)];
}

/** An empty map or list has no fields by which its coming or going would show, so it is named itself. */
export function wholesThatDiffer(a, b): string[] {
  return KINDS[a.kind].wholes.filter((path) => !valueAt(a, path) !== !valueAt(b, path)).map(idOf);
}
