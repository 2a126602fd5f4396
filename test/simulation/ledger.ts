import {
  asStored,
  collect,
  differences,
  fieldsOf,
  idOf,
  isOrder,
  isWithin,
  ordinal,
  stored,
} from './fields.js';
import type { Verdict } from './verdict.js';
import { Write } from './write.js';

/** What a person last put in a field. */
interface Typing {
  readonly value: string | undefined;
  /** The writes that had been sent before, and whose result the person had not been shown. */
  readonly during: readonly Write[];
  /** How many writes had been sent before. */
  readonly after: number;
  /** The latest version shown in which the server had this value. */
  reachedAt?: number;
}

/** What one person has typed into one object and has been shown of it. It is the oracle of invariants 3 and 4. */
export class Ledger {
  readonly writes: Write[] = [];
  state;
  readonly #typed = new Map<string, Typing>();
  readonly #texts = new Set<string | undefined>();
  /** Each `id=value` that the person may replace. */
  #seen = new Set<string>();
  /** The fields that differ from the server, or did since the draft was last clean. */
  #touched = new Set<string>();

  constructor(private readonly verdict: Verdict) {}

  /** Takes note of the editor's state, and checks that all typing is still in it. */
  show(state): void {
    const previous = this.state;
    this.state = state;
    const [server, draft] = [fieldsOf(state.server), fieldsOf(state.draft)];
    const version = ordinal(state.server);
    for (const value of server.values()) this.#texts.add(value);
    for (const write of this.writes) {
      if (write.unknown && !write.landed && version !== write.from) write.writtenOff = true;
    }

    for (const [id, typing] of this.#typed) {
      const reached = server.get(stored(id)) === typing.value || this.#isBaseOfWhole(id, typing.value);
      if (reached) typing.reachedAt = version;
      if (isOrder(id) && !(draft.has(id) && server.has(id))) this.#typed.delete(id);
      else if (draft.get(id) !== typing.value) {
        if (!this.#gotThrough(id, typing)) {
          this.verdict.fail('typingStays', `${typing.value} was typed at ${id}, and is now ${draft.get(id)}`);
        }
        this.#typed.delete(id);
      }
    }

    // A field that follows the server shows its value. One that differs shows only what it showed before.
    const differing = differences(server, asStored(draft));
    if (state.draft === state.server && this.#unsettled().length === 0) this.#forgetSeen();
    for (const id of differing) {
      if (!this.#touched.has(id)) this.#see(id, fieldsOf((previous ?? state).server).get(id));
      this.#touched.add(id);
    }
    for (const id of this.#touched) if (!differing.includes(id)) this.#see(id, server.get(id));
  }

  /** The person put `value` at `path`, or removed what was there. Call it before showing the new state. */
  typed(path, value): void {
    const id = idOf(path);
    const [server, draft] = [fieldsOf(this.state.server), fieldsOf(this.state.draft)];
    const given = new Map<string, string>();
    collect(value, id, given, this.state.server.kind === 'Secret' && path[0] === 'data');
    if (value !== undefined) this.#restoreItemsAbove(id);
    const during = this.#unsettled();
    for (const leaf of new Set([...given.keys(), ...[...draft.keys()].filter((key) => isWithin(key, id))])) {
      const text = given.get(leaf);
      if (text === draft.get(leaf)) continue;
      this.#typed.delete(leaf);
      // The server's value has been seen if the field showed it, or if the person now types it.
      if ([draft.get(leaf), text].includes(server.get(leaf))) this.#see(leaf, server.get(leaf));
      // Taking text out of stringData asks nothing of the server.
      if (text === undefined && path[0] === 'stringData') continue;
      this.#typed.set(leaf, { value: text, during, after: this.writes.length });
      this.#texts.add(text);
      const overtyped = during.find((write) => write.changes(leaf) && write.mine.get(leaf) !== text);
      if (overtyped)
        this.verdict.reach(`typing ${overtyped.base.get(leaf) === text ? 'back ' : ''}during a save`);
    }
  }

  reverted(path): void {
    const id = idOf(path);
    for (const leaf of this.#typed.keys()) if (isWithin(leaf, id)) this.#typed.delete(leaf);
    this.#restoreItemsAbove(id);
    this.#acknowledge(id);
  }

  keptLocal(path): void {
    const id = idOf(path);
    const around = this.state.conflicts
      .map((conflict) => idOf(conflict.path))
      .filter((at) => isWithin(id, at));
    for (const each of [id, ...around]) this.#acknowledge(each);
  }

  discarded(): void {
    this.#typed.clear();
  }

  /** A write leaves now, with the state last shown. */
  sent(body: string): Write {
    const [seen, touched, earlier] = [new Set(this.#seen), new Set(this.#touched), [...this.writes]];
    const isOwnWork = (id, value) =>
      earlier.some(({ landed, mine, base }) => {
        return landed && landed.fields.get(id) === value && asStored(mine).get(id) !== base.get(id);
      });
    const write = new Write(
      this.state,
      (id, value) => !touched.has(id) || seen.has(`${id}=${value}`) || isOwnWork(id, value),
    );
    write.checkBody(body, (text) => this.#texts.has(text), this.verdict);
    this.writes.push(write);
    return write;
  }

  /** True when the server has had the typing, and no earlier write of the person's own has undone that. */
  #gotThrough(id: string, { value, during, after, reachedAt }: Typing): boolean {
    const { server, removed } = this.state;
    const carried = [...during, ...this.writes.slice(after)].some((write) => {
      if (!write.accepted || write.mine.get(id) !== value) return false;
      const stillOld = !removed && fieldsOf(server).get(id) === write.base.get(id);
      const ignored =
        id.endsWith('/locked') &&
        write.state.changes.some(({ path }) => idOf(path) === id) &&
        (write.landed?.fields ?? write.base).get(id) === write.base.get(id);
      return write.changes(id) && !(ignored && stillOld);
    });
    if (carried || reachedAt === undefined) return carried;
    return !during.some(
      (write) =>
        write.changes(id) &&
        !write.writtenOff &&
        write.landed &&
        write.landed.version > reachedAt &&
        write.landed.version <= ordinal(server),
    );
  }

  /** Within a whole item or list that is in conflict, typing the old value takes an edit back and makes none. */
  #isBaseOfWhole(id: string, text: string | undefined): boolean {
    const { changes, conflicts } = this.state;
    return [...changes.filter(({ kind }) => kind === 'add'), ...conflicts].some(({ path, base }) => {
      if (!base || !id.startsWith(`${idOf(path)}/`)) return false;
      const old = new Map<string, string>();
      collect(base, idOf(path), old);
      return old.get(id) === text;
    });
  }

  /** The writes that are unanswered, may still land, or have landed without being shown. */
  #unsettled(): Write[] {
    const version = ordinal(this.state.server);
    return this.writes.filter(
      ({ heard, landed, unknown, writtenOff }) =>
        heard === undefined || (landed ? landed.version > version : unknown && !writtenOff),
    );
  }

  /** A field cannot exist without its item, so asking for one takes back the removal of the other. */
  #restoreItemsAbove(id: string): void {
    for (const [leaf, { value }] of this.#typed) {
      const removal = value === undefined && leaf.endsWith(']/name');
      if (removal && isWithin(id, leaf.slice(0, -'/name'.length))) this.#typed.delete(leaf);
    }
  }

  #acknowledge(outer: string): void {
    const server = fieldsOf(this.state.server);
    for (const id of [...this.#touched, ...server.keys()]) {
      if (isWithin(id, stored(outer))) this.#see(id, server.get(id));
    }
  }

  #see(id: string, value: string | undefined): void {
    this.#seen.add(`${id}=${value}`);
  }

  #forgetSeen(): void {
    this.#seen.clear();
    this.#touched.clear();
  }
}
