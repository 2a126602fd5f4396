import { isDeepStrictEqual } from 'node:util';
import type { Verdict } from '../verdict.js';
import {
  type Fields,
  type Path,
  collect,
  differences,
  fieldsOf,
  idOf,
  isOrder,
  isWithin,
  ordinal,
  overlap,
  sharesRegion,
  valueAt,
} from './fields.js';
import { type Revision, Write } from './write.js';

/** Something that a person is about to do to a draft. `id` is where; `leaves` are the fields that it changes. */
export type Deed =
  | { readonly type: 'type'; readonly id: string; readonly removes: boolean; readonly leaves: Leaves }
  | { readonly type: 'revert' | 'keepLocal'; readonly id: string }
  | { readonly type: 'discard' };

export type Undo = 'undo' | 'redo';

export type Leaves = ReadonlyMap<string, string | undefined>;

/** Judges one rule for one draft, by what the ledger tells it. */
export interface Oracle {
  /** The editor shows a new state, which is `ledger.state`. */
  shown?(previous): void;
  /** Called before the state that shows the deed. */
  acted?(deed: Deed): void;
  /** An undo or redo is about to show `next`. Between these two calls, what it changes is told as deeds. */
  undoing?(changed: Leaves, next, call: Undo): void;
  undone?(changed: Leaves): void;
  /** The page has been reloaded, and the next state is a new editor's. */
  reloaded?(): void;
  /** A write leaves now. It is not yet among `ledger.writes`. */
  sent?(write: Write): void;
}

/** What one person has been shown of one object, has done to it and has sent. The oracles listen to it. */
export class Ledger {
  readonly writes: Write[] = [];
  readonly #oracles: Oracle[] = [];
  state;
  server: Fields = new Map();
  draft: Fields = new Map();
  /** Each path that has been reported as not kept, with the draft's value there, until the person acts there. */
  readonly #notKept = new Map<string, string>();
  /** The latest version that has been shown. */
  version = 0;

  /** `history` grows with each change that the cluster makes to the object. */
  constructor(
    readonly verdict: Verdict,
    readonly history: readonly Revision[],
    private readonly listsAreWholes: boolean,
  ) {}

  /** The value that the editor takes a field to be a part of: a file, a list without keys, or else the field. */
  wholeOf(id: string): string {
    if (isWithin(id, 'data/file')) return 'data/file';
    return this.listsAreWholes && isWithin(id, 'spec/items') ? 'spec/items' : id;
  }

  add<Added extends Oracle>(oracle: Added): Added {
    this.#oracles.push(oracle);
    return oracle;
  }

  show(state): void {
    const previous = this.state ?? state;
    this.state = state;
    this.server = fieldsOf(state.server);
    this.draft = fieldsOf(state.draft);
    this.version = Math.max(this.version, ordinal(state.server));
    for (const path of state.notKept) this.#notKept.set(this.#withValue(path), idOf(path));
    const write = this.writes.at(-1);
    if (write?.heard !== undefined && state.phase === 'idle' && !state.removed) write.concluded = true;
    for (const oracle of this.#oracles) oracle.shown?.(previous);
  }

  /** True when the server has a written file or list without keys in another form, or a written item in another place. */
  holdsOtherwise(write: Write): boolean {
    const written = new Set(write.changed.map((id) => this.wholeOf(id)));
    const isInWhole = (id: string) => this.wholeOf(id) !== id && written.has(this.wholeOf(id));
    const isMoved = (id: string) =>
      isOrder(id) && write.changes(id) && write.mine.has(id) && this.server.has(id);
    return differences(write.mine, this.server).some((id) => isInWhole(id) || isMoved(id));
  }

  /** True when the draft's value at a path has been reported as not kept, even if a later save has cleared that. */
  wasNotKept(path: Path): boolean {
    return this.#notKept.has(this.#withValue(path));
  }

  #withValue(path: Path): string {
    return JSON.stringify([path, valueAt(this.state.draft, path)]);
  }

  act(deed: Deed): void {
    const isAt = ({ path }) => 'id' in deed && overlap(idOf(path), deed.id);
    const holdsTyping = ({ typedOver, places }: Write) =>
      typedOver && places.some((id) => 'id' in deed && sharesRegion(id, deed.id));
    const isIdle =
      (deed.type === 'keepLocal' && !this.state.conflicts.some(isAt)) ||
      (deed.type === 'revert' && !this.state.changes.some(isAt) && !this.unsettled().some(holdsTyping));
    // Nothing inside a removed item can follow the server, so a revert there types the server's value.
    const isInsideChange =
      deed.type === 'revert' && this.state.changes.some(({ path }) => deed.id.startsWith(`${idOf(path)}/`));
    for (const [report, id] of isIdle ? [] : this.#notKept) {
      if (deed.type === 'discard' || overlap(id, deed.id)) this.#notKept.delete(report);
    }
    for (const write of isIdle ? [] : this.writes) {
      write.editedSince = true;
      if (deed.type === 'discard') write.typedOver = false;
      else if (deed.type === 'type' || isInsideChange)
        write.typedOver ||= write.places.some((id) => sharesRegion(id, deed.id));
    }
    for (const oracle of this.#oracles) oracle.acted?.(deed);
  }

  /** An undo or redo is about to show `next`. It is entered as the deeds that would give the same draft. */
  undo(call: Undo, next, wholes: readonly string[]): void {
    const draft = fieldsOf(next.draft);
    const changed = new Map(differences(this.draft, draft).map((id) => [id, draft.get(id)]));
    for (const oracle of this.#oracles) oracle.undoing?.(changed, next, call);
    // In an item that the server has dropped, a field is back as it was when it has the value that it was dropped with.
    const vanished = new Map<string, string>();
    for (const { path, base, kind } of next.changes)
      if (kind === 'add' && typeof path.at(-1) === 'object') collect(base, idOf(path), vanished);
    for (const [id, value] of changed) {
      const isHeld = this.unsettled().some((write) => write.changes(id));
      for (const write of this.writes) write.typedOver ||= write.changes(id);
      // An item's name comes back with any edit of that item.
      const owner = id.replace(/(?<=\])\/name$/, '');
      const isInEdit = next.changes.some(({ path }) => overlap(owner, idOf(path)));
      const isAsBefore = vanished.has(id)
        ? vanished.get(id) === value
        : value === this.server.get(id) && !isInEdit;
      if (isAsBefore && !isHeld) this.act({ type: 'revert', id });
      else this.act({ type: 'type', id, removes: value === undefined, leaves: new Map([[id, value]]) });
    }
    for (const id of wholes) this.act({ type: 'type', id, removes: true, leaves: new Map() });
    // The removal of a withheld value shows in no field, and neither does its end.
    for (const id of next.redacted.map(({ path }) => idOf(path))) {
      const isChanged = ({ changes }) =>
        changes.some(({ path }) => path[0] !== 'stringData' && overlap(idOf(path), id));
      if (isChanged(this.state) && !isChanged(next)) this.act({ type: 'revert', id });
    }
    // One that ends a conflict is the redo of resolving it.
    const [before, open] = [this.state, next].map(({ conflicts }) => conflicts.map(({ path }) => idOf(path)));
    for (const id of before) if (!open.includes(id)) this.act({ type: 'keepLocal', id });
    for (const oracle of this.#oracles) oracle.undone?.(changed);
  }

  reload(): void {
    for (const oracle of this.#oracles) oracle.reloaded?.();
  }

  /** The person puts `value` at `path`, or removes what is there. */
  type(path: Path, value): void {
    if (isDeepStrictEqual(valueAt(this.state.draft, path), value)) return;
    const id = idOf(path);
    const leaves = new Map<string, any>();
    for (const leaf of this.draft.keys()) if (isWithin(leaf, id)) leaves.set(leaf, undefined);
    collect(value, id, leaves, this.state.server.kind === 'Secret' && path[0] === 'data');
    for (const [leaf, text] of leaves) if (text === this.draft.get(leaf)) leaves.delete(leaf);
    this.act({ type: 'type', id, removes: value === undefined, leaves });
  }

  /** A write leaves now, with the state last shown. */
  send(body, caller: Write['caller']): Write {
    const write = new Write(this.state, body, caller);
    for (const oracle of this.#oracles) oracle.sent?.(write);
    this.writes.push(write);
    return write;
  }

  /** The writes that are unanswered, may still land, or whose result is later than `version`. */
  unsettled(version = this.version): Write[] {
    const { writes, state } = this;
    return writes.filter(
      (write) =>
        write.heard === undefined ||
        (write.heard === 200 && write === writes.at(-1) && state.phase !== 'idle') ||
        (!write.concluded && write === writes.at(-1) && (write.heard === 200 || write.heard === 409)) ||
        (write.landed ? write.landed.version > version : write.mayLandAfter(version)),
    );
  }
}
