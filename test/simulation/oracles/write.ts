import { isAdmissionsOwn } from '../kinds.js';
import type { Verdict } from '../verdict.js';
import { wholesThatDiffer } from './conflicts.js';
import {
  type Fields,
  asStored,
  differences,
  fieldsOf,
  isOrder,
  isWithin,
  ordinal,
  stored,
} from './fields.js';
import { patched } from './patches.js';

/** The one limit of the guarantees: how long after its read a write of unknown outcome is still expected. */
export const LATE_LANDING_MS = 120_000;

/** A change to a stored object. `by` is absent for a writer without an editor, and `after` for a removal. */
export interface Revision {
  readonly version: number;
  readonly before;
  readonly after;
  readonly by: Write | undefined;
}

/** One PATCH: what its author had before them, what the cluster did with it, and what the author heard. */
export class Write {
  readonly uid: string;
  /** The object as the body would leave it. */
  readonly result;
  /** The server's fields as the editor showed them, and as the body would leave them. */
  readonly base: Fields;
  readonly mine: Fields;
  readonly changed: readonly string[];
  /** Those fields, and the empty maps and lists that it adds or removes, which have none. */
  readonly places: readonly string[];
  readonly from: number;
  /** Each time that it went to the cluster, which is twice when the browser repeats it. */
  readonly copies: { status: number | undefined }[] = [];
  readonly landings: Revision[] = [];
  /** The status that reached the client, or 0 when the request ended without one. */
  heard: number | undefined;
  heardAt = Infinity;
  /** When a read that began after the answer first succeeded. */
  readAt: number | undefined;
  /** The draft held more than was sent, or its author has acted since. */
  editedSince: boolean;
  /** Its author has typed where it writes, and has not discarded that. */
  typedOver: boolean;
  /** Autosave has been running since before it was sent. */
  underAutosave = false;
  /** Autosave was running when it was sent, or started before it had settled. */
  metAutosave = false;
  /** Its page was reloaded with nothing unsaved, so the draft that sent it is gone. */
  orphaned = false;
  /** The editor has been idle since the answer, with the object there. One that has left is idle in any case. */
  concluded = false;
  /** Admission refused a value in it. */
  invalid = false;
  /** Whether its author had been shown that the server held `value` at `id`, and may replace it. */
  mayReplace: (id: string, value: string | undefined) => boolean = () => false;

  /** A `workflow` is a commit or autosave. */
  constructor(
    readonly state,
    readonly body,
    readonly caller: 'save' | 'workflow',
  ) {
    this.uid = state.server.metadata.uid;
    this.base = fieldsOf(state.server);
    this.result = patched(state.server, body);
    this.mine = fieldsOf(this.result);
    this.changed = differences(this.base, this.mine);
    const isEmpty = (whole: string) => !this.changed.some((id) => isWithin(id, whole));
    this.places = [...this.changed, ...wholesThatDiffer(state.server, this.result).filter(isEmpty)];
    this.from = ordinal(state.server);
    this.typedOver = caller === 'workflow' && differences(this.mine, fieldsOf(state.draft)).length > 0;
    // An empty map that was typed after a commit's call has no field by which it would show.
    const leavesOutMap = caller === 'workflow' && wholesThatDiffer(this.result, state.draft).length > 0;
    this.editedSince = this.typedOver || leavesOutMap;
  }

  get accepted(): boolean {
    return this.copies.some(({ status }) => status === 200);
  }

  get landed(): Revision | undefined {
    return this.landings.at(-1);
  }

  get unknown(): boolean {
    return this.heard === 0 || (this.heard ?? 0) >= 500;
  }

  /** It has ended with no answer, or with one that a second copy of a write that was made could get. */
  get unacknowledged(): boolean {
    return this.unknown || this.heard === 404 || this.heard === 409 || (this.heard === 422 && !this.invalid);
  }

  get writtenOff(): boolean {
    // No read follows an answer which says that the object has gone.
    if (this.heard === 404) return Date.now() >= this.heardAt + LATE_LANDING_MS;
    return this.unknown && (this.orphaned || Date.now() >= (this.readAt ?? Infinity) + LATE_LANDING_MS);
  }

  /** Whether somebody who has been shown this version must still expect it. */
  mayLandAfter(version: number): boolean {
    return this.unknown && !this.writtenOff && (Array.isArray(this.body) || version <= this.from);
  }

  changes(id: string): boolean {
    return this.mine.get(id) !== this.base.get(id);
  }

  /** True for a field that came with it, such as a default. */
  brought(id: string): boolean {
    return this.landings.some(
      ({ before, after }) => after && !fieldsOf(before).has(id) && fieldsOf(after).has(id),
    );
  }

  /** As `changes`, but not for a key of a Secret's `data` that keeps its old text by way of `stringData`. */
  replaces(id: string): boolean {
    return this.changes(id) && (id !== stored(id) || asStored(this.mine).get(id) !== this.base.get(id));
  }

  /** How much of what it changes an object holds. */
  heldBy(object): 'all' | 'some' | 'none' {
    const [wanted, fields] = [asStored(this.mine), fieldsOf(object)];
    // Where a new item stands says nothing about whether it is there.
    const ids = differences(this.base, wanted).filter(
      (id) => !isOrder(id) || (this.base.has(id) && wanted.has(id)),
    );
    // A field that is absent with the item that was to stay is not as the write would leave it.
    const nameOf = (id: string): string => `${id.slice(0, id.lastIndexOf(']') + 1)}/name`;
    const lostItem = (id: string): boolean =>
      [...wanted.keys()].some(
        (it) => it === nameOf(it) && !fields.has(it) && isWithin(id, it.slice(0, -'/name'.length)),
      );
    // A server may leave an empty list out of a new item.
    const isInNewItem = (id: string): boolean => wanted.has(nameOf(id)) && !this.base.has(nameOf(id));
    const hasFieldIn = (whole: string, of: Fields) => [...of.keys()].some((id) => isWithin(id, whole));
    // A map or list that it leaves absent or empty has no field that could show that.
    const empty = wholesThatDiffer(this.state.server, this.result).filter(
      (whole) => whole !== 'stringData' && !hasFieldIn(whole, wanted),
    );
    const bare = empty.filter((whole) => !isInNewItem(whole));
    const differing = bare.length > 0 ? wholesThatDiffer(object, this.result) : [];
    const held = [
      ...ids.map((id) => fields.get(id) === wanted.get(id) && !lostItem(id)),
      ...bare.map((id) => !differing.includes(id) && !lostItem(id) && !hasFieldIn(id, fields)),
      ...empty.filter((id) => hasFieldIn(id, fields)).map(() => false),
      // A Secret's data that it removes is to hold nothing but the text that is sent with it.
      ...[...fields.keys()]
        .filter(
          (id) => this.state.server.data && !this.result.data && isWithin(id, 'data') && !wanted.has(id),
        )
        .map(() => false),
      // Text that the server had already proves nothing by being there, but does by being gone.
      ...[...this.mine]
        .filter(([id, text]) => id !== stored(id) && fields.get(stored(id)) !== text)
        .map(() => false),
    ];
    return held.every(Boolean) ? 'all' : held.some(Boolean) ? 'some' : 'none';
  }

  /** Checks what the cluster applied against what the author was shown, for invariants 4 and 6. */
  checkLanding(revision: Revision, normalising: boolean, verdict: Verdict): void {
    const { before, after } = revision;
    this.landings.push(revision);
    if (before.metadata.uid !== this.uid) verdict.fail('cleanPatch', 'the patch changed another UID');
    if (this.unknown) verdict.reach(this.writtenOff ? 'landing after two minutes' : 'late landing');
    if (!after) return verdict.reach('last finalizer removed');

    const [old, now, wanted] = [fieldsOf(before), fieldsOf(after), asStored(this.mine)];
    for (const id of differences(old, now)) {
      const [replaced, intended] = [old.get(id), wanted.get(id) !== this.base.get(id)];
      if (normalising && id.endsWith('/pull')) continue;
      // A writer that admission does not see can leave text that the next write has normalised.
      if (normalising && !intended && replaced?.toLowerCase() === now.get(id)) continue;
      // Two items have an order only while both exist, and the coming or going of one is judged by its fields.
      const cameOrWent = isOrder(id) && !(old.has(id) && now.has(id));
      const shown = replaced === this.base.get(id) && (cameOrWent || this.mayReplace(id, replaced));
      if (!shown) verdict.fail('nothingUnseen', `${id} was ${replaced}, and became ${now.get(id)}`);
      else if (!intended) verdict.fail('nothingUnseen', `${id} changed, though the draft did not change it`);
    }
    for (const id of differences(this.base, wanted)) {
      if (now.get(id) === wanted.get(id) || (normalising && isAdmissionsOwn(id))) continue;
      if (normalising && now.get(id) === wanted.get(id)?.toLowerCase()) verdict.reach('normalised write');
      else verdict.fail('truthful', `the draft had ${wanted.get(id)} at ${id}, the write ${now.get(id)}`);
    }
  }
}
