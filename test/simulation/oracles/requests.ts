import { wholesThatDiffer } from './conflicts.js';
import {
  type Fields,
  asStored,
  differences,
  fieldsOf,
  idOf,
  isOrder,
  isWithin,
  ordinal,
  overlap,
  sharesRegion,
} from './fields.js';
import type { Deed, Leaves, Ledger, Oracle, Undo } from './ledger.js';
import type { Write } from './write.js';

/** What one commit, or one subscription to autosave, has been asked to store. */
export interface Request {
  /** For each field, the values that it may write. */
  readonly values: Map<string, Set<string | undefined>>;
  /** The fields that differed from the server at the call, or were typed into during a write of theirs. */
  readonly asked: readonly string[];
  /** The draft at the call. */
  readonly draft: Fields;
  /** The fields that the person has acted on since it stopped taking in their typing. */
  readonly since: Set<string>;
  /** The conflicts that they have resolved for their own value since the call. */
  readonly kept: string[];
  /** How many writes had been sent before. */
  readonly after: number;
  /** Those of them whose result had not been shown. */
  readonly during: readonly Write[];
  /** At most how many steps since the call an undo could take back. */
  laterSteps: number;
  takesTyping: boolean;
}

/** A write holds what the person asked to have stored and has not given up. */
export class Requests implements Oracle {
  readonly #open = new Set<Request>();
  /** The fields that have been typed into, since one that is typed back may yet need a write. */
  readonly #typed = new Set<string>();
  /** Those of them that have not been given up since. */
  readonly #wanted = new Set<string>();
  #undoing: Undo | undefined;

  constructor(private readonly ledger: Ledger) {}

  open(by: 'commit' | 'autosave'): Request {
    const { writes, server, draft } = this.ledger;
    const during = this.ledger.unsettled();
    const held = [...this.#wanted].filter((id) => during.some((write) => write.changes(id)));
    const [asked, takesTyping] = [[...differences(server, draft), ...held], by === 'autosave'];
    const request = {
      values: new Map(),
      asked,
      draft,
      since: new Set<string>(),
      kept: [],
      during,
      after: writes.length,
      laterSteps: 0,
      takesTyping,
    };
    for (const id of [...asked, ...this.#typed]) allow(request, id, draft.get(id));
    this.#open.add(request);
    return request;
  }

  shown(previous): void {
    if (this.#open.size === 0) return;
    const { server, draft, state, writes } = this.ledger;
    const [oldServer, oldDraft] = [fieldsOf(previous.server), fieldsOf(previous.draft)];
    const followed = (state.server === previous.server ? [] : differences(oldDraft, draft)).filter(
      (id) => oldServer.get(id) !== server.get(id) && draft.get(id) === server.get(id),
    );
    const differing = differences(server, draft);
    const gone = itemsIn(oldServer).filter((item) => !server.has(`${item}/name`));
    const isOwn = (id: string) =>
      writes.some(
        ({ landed }) =>
          landed?.after &&
          landed.version > ordinal(previous.server) &&
          fieldsOf(landed.after).get(id) === server.get(id) &&
          fieldsOf(landed.before).get(id) !== server.get(id),
      );
    for (const request of this.#open) {
      for (const id of followed) if (!request.since.has(id) || !isOwn(id)) request.values.delete(id);
      // An edit can grow without typing, as when the item around it vanishes and has to be added again.
      for (const id of differing) if (!request.since.has(id)) allow(request, id, draft.get(id));
      // Such an item has the values that it was dropped with.
      const asked = request.takesTyping ? [...this.#wanted] : request.asked;
      for (const item of gone.filter((it) => asked.some((id) => isWithin(id, it))))
        for (const [id, value] of oldServer) if (isWithin(id, item)) allow(request, id, value);
    }
  }

  acted(deed: Deed): void {
    if (deed.type === 'keepLocal') {
      const conflicts: string[] = this.ledger.state.conflicts.map(({ path }) => idOf(path));
      for (const { kept } of this.#open) kept.push(...conflicts.filter((id) => overlap(id, deed.id)));
      return;
    }
    for (const leaf of deed.type === 'type' ? deed.leaves.keys() : []) {
      this.#typed.add(leaf);
      this.#wanted.add(leaf);
    }
    for (const id of deed.type === 'type' ? [] : this.#wanted) {
      if (deed.type === 'discard' || isWithin(id, deed.id)) this.#wanted.delete(id);
    }
    for (const request of this.#open) {
      if (!this.#undoing) request.laterSteps++;
      // A removal also takes the fields that a write has yet to bring.
      if (deed.type === 'type' && deed.removes && !request.takesTyping) request.since.add(deed.id);
      const ids = deed.type === 'type' ? [...deed.leaves.keys()] : [...request.values.keys()];
      for (const id of deed.type === 'revert' ? ids.filter((it) => isWithin(it, deed.id)) : ids) {
        const isLaterTyping = this.#isLaterStep(request, id);
        if (!request.takesTyping) request.since.add(id);
        if (isLaterTyping) continue;
        // What is given up has the server's value again. A list without keys is sent with that value in it.
        if (deed.type !== 'type') request.values.set(id, new Set([this.ledger.server.get(id)]));
        else if (this.#takesIn(request, id, deed.leaves.get(id))) allow(request, id, deed.leaves.get(id));
      }
      // Giving up the removal of one field gives up that of its item, which comes back as the server has it.
      const item = deed.type === 'revert' && /^.*?\](?=\/)/.exec(deed.id)?.[0];
      if (!item || !request.values.get(`${item}/name`)?.has(undefined)) continue;
      for (const [id, value] of this.ledger.server) if (isWithin(id, item)) allow(request, id, value);
    }
  }

  /** An undo or redo gives up what a commit was asked for only when it leaves the draft of the call. */
  #isLaterStep({ since, draft, laterSteps }: Request, id: string): boolean {
    const hasMovedOn = laterSteps > 0 || this.ledger.draft.get(id) !== draft.get(id);
    if (this.#undoing !== 'redo') return this.#undoing === 'undo' && since.has(id) && hasMovedOn;
    // A redo inside a list or a file that is being written is typing there, even if it gives the server's value.
    const isHeld = ({ places }: Write) => places.some((it) => sharesRegion(it, id));
    const last = this.ledger.state.phase === 'idle' ? [] : this.ledger.writes.slice(-1);
    return hasMovedOn || [...this.ledger.unsettled(), ...last].some(isHeld);
  }

  /**
   * A commit takes in a field that is typed back to the server's value, should its item have to be added again. It
   * also takes the value of the call, if that is typed again over a colleague's.
   */
  #takesIn({ takesTyping, values, draft }: Request, id: string, value: string | undefined): boolean {
    return (
      takesTyping || value === this.ledger.server.get(id) || (!values.has(id) && value === draft.get(id))
    );
  }

  undoing(_changed: Leaves, _next, call: Undo): void {
    this.#undoing = call;
  }

  /** An undo leaves a commit with the steps before it. */
  undone(changed: Leaves): void {
    const steps = this.#undoing === 'redo' ? 1 : -1;
    this.#undoing = undefined;
    for (const request of this.#open) {
      request.laterSteps = Math.max(0, request.laterSteps + steps);
      for (const [id, value] of changed) allow(request, id, value);
    }
  }

  sent(write: Write): void {
    const { verdict, draft, writes } = this.ledger;
    if (write.caller === 'save') {
      const [id] = differences(asStored(write.mine), asStored(draft));
      if (id) verdict.fail('asked', `save() sent ${write.mine.get(id)} at ${id}, for ${draft.get(id)}`);
      return;
    }
    const ids = write.changed.filter((id) => !isOrder(id) || (write.base.has(id) && write.mine.has(id)));
    const removed = wholesThatDiffer(write.state.server, write.result).filter((whole) =>
      [...write.mine.keys()].every((id) => !isWithin(id, whole)),
    );
    const covers = ({ values, during, after }: Request) => {
      // A value that has been saved since the call is asked for in the form that it was stored in.
      const wasStoredAs = (id: string, { mine, landed }: Write) =>
        landed?.after &&
        values.get(id)?.has(mine.get(id)) &&
        mine.has(id) &&
        fieldsOf(landed.after).get(id) === write.mine.get(id);
      const isAsked = (id: string) =>
        values.get(id)?.has(write.mine.get(id)) ||
        [...during, ...writes.slice(after)].some((it) => it.changes(id) && wasStoredAs(id, it));
      // A map or an item whose removal was asked for also takes a field that it has gained since the call.
      const goesAlong = (id: string) =>
        (!values.has(id) || id.endsWith(']/name')) &&
        (!draft.has(id) || writes.some((earlier) => earlier.changes(id) || earlier.brought(id))) &&
        removed.some((whole) => isWithin(id, whole) && ids.some((it) => isWithin(it, whole) && isAsked(it)));
      return ids.every((id) => isAsked(id) || goesAlong(id));
    };
    if (![...this.#open].some(covers)) {
      verdict.fail('asked', `nobody asked for ${ids.map((id) => `${id}: ${write.mine.get(id)}`).join(', ')}`);
    }
    if (write.editedSince) verdict.reach('commit of part of a draft');
  }

  close(request: Request): void {
    this.#open.delete(request);
  }

  /** True once autosave has been stopped. What it does after that is reported to nobody. */
  get hasUnattended(): boolean {
    return [...this.#open].some(({ takesTyping }) => !takesTyping);
  }
}

function allow({ values }: Request, id: string, value: string | undefined): void {
  const add = (at: string, text: string | undefined) =>
    values.set(at, (values.get(at) ?? new Set()).add(text));
  add(id, value);
  // An item's name is sent with any of its fields, should the item have to be added again.
  const items = value === undefined ? [] : id.matchAll(/\[(\w+)\]/g);
  for (const { 0: item, 1: name, index } of items) add(`${id.slice(0, index)}${item}/name`, name);
}

function itemsIn(fields: Fields): string[] {
  return [...fields.keys()].filter((id) => id.endsWith(']/name')).map((id) => id.slice(0, -'/name'.length));
}
