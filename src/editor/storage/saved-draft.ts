import type { ObjectIdentity } from '../../api/kubernetes/object.js';
import type { Keys, Path } from '../../json/path.js';
import type { Json } from '../../json/value.js';

// Every later release must read what is described here. docs/draft-format.md describes it for users, and
// test/fixtures holds a sample. A member that an older reader may ignore can be added. Any other change is a new format.

/** A draft as plain JSON. In all values of its fields, `null` stands for absent. */
export interface SavedDraft {
  readonly format: 1;
  readonly object: ObjectIdentity;
  /** What was edited, in the order of typing. A list is one field, since it is written whole. */
  readonly fields: readonly {
    readonly path: Keys;
    /** The server's value that the edit was made against. */
    readonly base: Json;
    readonly mine: Json;
    /** The server's latest value, if that is not `base`. */
    readonly theirs?: Json;
  }[];
  /** The places in those fields that were typed into. With `order`, the list that has these keys was reordered. */
  readonly typed: readonly { readonly path: Path; readonly order?: Keys }[];
  /** The writes whose effect was not known yet, oldest first. */
  readonly writes: readonly {
    /**
     * `accepted`: the server said so. `rejected`: it failed its precondition, and no read has shown why.
     * `seen`: there was no answer, but its values have shown on the server.
     */
    readonly status: 'unknown' | 'seen' | 'accepted' | 'rejected';
    /** The version that it was made against. */
    readonly fromVersion: string;
    /** The version that an accepted write made, if the answer gave it. */
    readonly version?: string;
    /** Only its event is awaited: it has had a clear answer, or another write has been sent since. */
    readonly reported?: boolean;
    /** It has had a clear answer, so it cannot land on top of a later write. */
    readonly answered?: boolean;
    /** The object had gone, so the edits of this accepted write have been taken out of the draft already. */
    readonly takenOut?: boolean;
    readonly fields: readonly { readonly path: Keys; readonly from: Json; readonly sent: Json }[];
  }[];
  /** Nothing may be written before a read has succeeded. */
  readonly owesRead: boolean;
  /** The maps in which edits were left out, because they may hold secrets. */
  readonly omitted: readonly Keys[];
}
