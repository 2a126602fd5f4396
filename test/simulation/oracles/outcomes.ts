import {
  asStored,
  fieldsOf,
  idOf,
  isOrder,
  isWithin,
  overlap,
  sharesRegion,
  stored,
  valueAt,
} from './fields.js';
import type { Ledger } from './ledger.js';
import type { Request } from './requests.js';
import type { Write } from './write.js';

/** A commit or autosave reports truly what became of its writes. */
export class Outcomes {
  readonly #reported = new Set<Write>();

  constructor(private readonly ledger: Ledger) {}

  /** Checks an outcome of autosave, or of a commit, against the answers that came. */
  check(request: Request, { type }): void {
    if (type !== 'committed' && type !== 'unknown') return;
    const write = this.ledger.writes
      .slice(request.after)
      .filter((it) => it.caller === 'workflow' && !this.#reported.has(it))
      .find((it) => (type === 'unknown' ? it.unknown : it.heard === 200));
    if (write) this.#reported.add(write);
    else this.ledger.verdict.fail('truthful', `the outcome is ${type}, but no write ended so`);
  }

  /** A commit has ended. Once it has seen the result, nothing that it was asked for is left to write. */
  checkEnd(request: Request, outcome): void {
    this.check(request, outcome);
    if (!outcome.object) return;
    const { server, draft, state, verdict } = this.ledger;
    // A map's removal is one edit. Once an earlier save has had that accepted, none of its keys is left to write.
    const wentWithMap = (path) =>
      [...request.during, ...this.ledger.writes.slice(request.after)].some(
        ({ accepted, result }) => accepted && !valueAt(result, path.slice(0, -1)),
      );
    const notKept = outcome.notKept ?? state.notKept.filter(wentWithMap);
    const excused = [...notKept, ...state.conflicts.map(({ path }) => path)].map(idOf);
    const [result, wanted] = [fieldsOf(outcome.object), asStored(draft)];
    const own = this.ledger.writes.slice(request.after).findLast((write) => this.#reported.has(write));
    const around =
      outcome.type === 'committed' && own ? [own.base, fieldsOf(own.landed?.after ?? outcome.object)] : [];
    for (const id of request.asked) {
      // An item's name and place come with any of its fields, also with one that is typed later.
      if (isOrder(id) || id.endsWith(']/name')) continue;
      if ([...request.since, ...excused].some((other) => overlap(other, id))) continue;
      const value = wanted.get(stored(id));
      if (this.#belongsToLaterTyping(request, id, value)) continue;
      // What has changed since the commit's own write left is for the next one.
      const atCall = asStored(request.draft).get(stored(id));
      if ([result, ...around].some((fields) => fields.get(stored(id)) === atCall)) continue;
      if (value !== server.get(stored(id)) && value !== result.get(stored(id)))
        verdict.fail('truthful', `the outcome is ${outcome.type}, but ${id} is still to be written`);
    }
  }

  /**
   * Typing into a list or a file makes a new value of all of it. That holds a field for itself once the field has
   * been written, which admission may have changed, or once the person has kept it in a conflict.
   */
  #belongsToLaterTyping(
    { since, kept, after, during }: Request,
    id: string,
    value: string | undefined,
  ): boolean {
    // A conflict that came after the write, and has been resolved by now, asks for another.
    const stores = (write: Write) => write.accepted && asStored(write.mine).get(stored(id)) === value;
    if (kept.some((it) => overlap(it, id)) && this.ledger.writes.slice(after).some(stores)) return true;
    const carries = (write: Write) =>
      write.accepted && (write.changes(id) || write.brought(id)) && write.mine.get(id) === value;
    if ([...during, ...this.ledger.writes.slice(after)].some(carries))
      return [...since].some((it) => sharesRegion(it, id));
    return kept.some((whole) => isWithin(id, whole) && [...since].some((it) => isWithin(it, whole)));
  }

  /** Once every call has ended: each write that was accepted, or may have been, has been reported so. */
  checkAllReported(): void {
    for (const write of this.ledger.writes) {
      if (write.caller === 'workflow' && (write.heard === 200 || write.unknown) && !this.#reported.has(write))
        this.ledger.verdict.fail('truthful', `no outcome told of a write that ended with ${write.heard}`);
    }
  }
}
