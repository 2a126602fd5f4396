import { asStored, differences, fieldsOf, idOf, isWithin, sharesRegion } from './fields.js';
import type { Ledger, Oracle } from './ledger.js';
import type { Write } from './write.js';

/** `lastSave` claims no more than the answers and the server have shown, and keeps none of it back. */
export class LastSave implements Oracle {
  /** How much of the last write the server has held, in each state since it was sent. */
  readonly #held = new Set<string>();
  #hadNotKept = false;
  #acted = false;
  #reloaded = false;

  constructor(private readonly ledger: Ledger) {}

  sent(): void {
    this.#held.clear();
    this.#hadNotKept = this.#acted = this.#reloaded = false;
  }

  /** A new page does not repeat a known result, and makes a read of its own before it says more. */
  reloaded(): void {
    this.#acted = this.#reloaded = true;
  }

  acted(): void {
    this.#acted = true;
  }

  undone(): void {
    this.#acted = true;
  }

  shown(): void {
    const { state, writes, verdict } = this.ledger;
    const write = writes.at(-1);
    if (write) this.#held.add(write.heldBy(state.server));
    if (write?.heldBy(state.server) === 'all' && this.ledger.holdsOtherwise(write)) this.#held.add('some');
    if (state.phase === 'writing' || (write && write.heard === undefined)) return;
    this.#hadNotKept ||= state.notKept.length > 0;
    if (state.lastSave) verdict.reach(`lastSave ${state.lastSave}`);
    if (!(write ? this.#isTrue(write) : state.lastSave === undefined))
      verdict.fail('signals', `lastSave is ${state.lastSave} after the answer ${write?.heard}`);
  }

  /** True when a write's values show, and have been there since it landed. Otherwise they are somebody else's. */
  #hasStood(write: Write): boolean {
    const { history, version, state } = this.ledger;
    const { after } = write.landed!;
    // What admission has changed cannot be told from a colleague's work.
    const isWritten = (id: string) => write.changed.some((it) => sharesRegion(it, id));
    if (!after || differences(asStored(write.mine), fieldsOf(after)).some(isWritten)) return false;
    const since = history.filter((it) => it.version >= write.landed!.version && it.version <= version);
    // A file or a list without keys is one value, whichever of its fields a colleague changes.
    const isInChange = (id: string) => write.state.changes.some(({ path }) => isWithin(id, idOf(path)));
    const stands = (it) =>
      it && write.heldBy(it) === 'all' && !differences(fieldsOf(after), fieldsOf(it)).some(isInChange);
    return [state.server, ...since.map(({ after }) => after)].every(stands);
  }

  #isTrue(write: Write): boolean {
    const { lastSave, phase, notKept } = this.ledger.state;
    const { heard, landed, unknown, readAt } = write;
    const isShown = landed !== undefined && landed.version <= this.ledger.version;
    switch (lastSave) {
      case 'stored':
        return heard === 200
          ? notKept.length === 0
          : this.#held.has('all') || (isShown && write.heldBy(landed.after ?? landed.before) === 'all');
      case 'partly-stored':
        return heard === 200 ? this.#hadNotKept : this.#held.has('some') || isShown;
      case 'not-stored':
        if (heard === 200) return this.#hadNotKept;
        if (unknown && readAt === undefined) return false;
        return !isShown || write.writtenOff || phase !== 'idle' || !this.#hasStood(write);
      case 'unknown':
        // A failed precondition can be the answer to the second copy of a write that was made.
        return unknown || heard === 409 || heard === 422 || (this.#reloaded && phase !== 'idle');
      default:
        if (unknown && readAt === undefined && !this.#held.has('all')) return write.orphaned;
        return this.#acted || phase !== 'idle';
    }
  }
}
