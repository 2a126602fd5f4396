import type { KrmObject } from '../api/kubernetes/object.js';
import { equal } from '../json/equal.js';
import { type ItemKeys, idsOf, itemsAlsoIn, keepsOrder } from '../json/keyed-list.js';
import { readPath } from '../json/path.js';
import type { Field } from '../json/value.js';
import type { Edit } from './edits.js';
import { type Place, agree } from './place.js';
import type { Replacement } from './replacement.js';

/** What a write asked of the server. */
export interface Submission {
  /** Counts the writes of one session. */
  readonly id: number;
  /** The server's object that it was made against. */
  readonly from: KrmObject;
  /** That object with the edits. */
  readonly sent: KrmObject;
  /** `sent` as a server would store it that changed nothing. It differs only by a Secret's `stringData`. */
  readonly expected: KrmObject;
  readonly edits: readonly Edit[];
  /** The draft's marks when it was sent. Typing there again makes new ones. */
  readonly typed: readonly Place[];
  /** What it sent for withheld keys, which is in none of the above. */
  readonly replacements?: readonly Replacement[] | undefined;
}

/** What the response to an accepted write has told, if anything. */
export interface Acceptance {
  /** The version that the write made. */
  readonly version: string | undefined;
  /** The object of that version. It is evidence of what was kept, and never becomes the draft's `server`. */
  readonly response?: KrmObject | undefined;
}

/** What is known of a write so far. */
export type WriteStatus =
  /** `seen` holds each version that has come since, because an echo can beat the response. */
  | { readonly status: 'in-flight'; readonly seen: readonly KrmObject[] }
  /** It waits for its echo. */
  | ({ readonly status: 'accepted' } & Acceptance)
  /** It failed its precondition. A browser may have sent it twice, so only a read shows that it wrote nothing. */
  | { readonly status: 'rejected' }
  | {
      /** It may have landed, and may still. */
      readonly status: 'unknown';
      /** A read has succeeded since, so its time is running out. */
      readonly checked: boolean;
      /** Whether the server has shown its values. Should they return once it is `past`, somebody else wrote them. */
      readonly landing: 'unseen' | 'showing' | 'past';
      /** It did get an answer. Only its event may be yet to come, so other values in its fields are not its doing. */
      readonly answered?: true;
    };

/** A write whose effect the draft has not taken in yet. */
export type UnsettledWrite = Submission & WriteStatus;

/** The write that is in flight or waiting for its echo. There is at most one. */
export function pendingWrite(writes: readonly UnsettledWrite[]): UnsettledWrite | undefined {
  return writes.find(({ status }) => status === 'in-flight' || status === 'accepted');
}

/** The same write, with something else known of it. */
export function withStatus(
  { id, from, sent, expected, edits, typed, replacements }: Submission,
  status: WriteStatus,
): UnsettledWrite {
  return { id, from, sent, expected, edits, typed, replacements, ...status };
}

/** True when a write could still give a place another value than `mine`. */
export function mayReplace(write: UnsettledWrite, server: KrmObject, place: Place, mine: Field): boolean {
  // An order that has not been typed since is the write's own, whatever items others have added to it.
  if (place.order && write.typed.includes(place)) return false;
  const [from, expected] = [readPath(write.from, place.path), readPath(write.expected, place.path)];
  const writes = place.order
    ? !equal(idsOf(from, place.order), idsOf(expected, place.order))
    : !equal(from, expected);
  // Under either precondition, a write lands only on the value that it was made against.
  const canLand = write.status !== 'unknown' || agree(place, from, readPath(server, place.path));
  const differs = place.order ? undoesOrder(from, expected, mine, place.order) : !equal(expected, mine);
  return writes && canLand && differs;
}

/** A write can swap items, or take one from its place beside another. It does nothing to one that it does not know. */
function undoesOrder(from: Field, expected: Field, mine: Field, keys: ItemKeys): boolean {
  const known = itemsAlsoIn(from, mine, keys);
  const removesOne = known.length > 1 && itemsAlsoIn(expected, known, keys).length < known.length;
  return removesOne || !keepsOrder(expected, mine, keys);
}
