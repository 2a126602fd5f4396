import type { KrmObject, Redaction } from '../api/kubernetes/object.js';
import type { Keys } from '../json/path.js';
import type { Edit } from './edits.js';
import type { Place } from './place.js';
import type { EditPolicy } from './policy/policy.js';
import type { Replacement } from './replacement.js';
import type { UnsettledWrite } from './unsettled-write.js';

/** A person's work on one object. It is plain data, its documents are frozen, and each step gives a new one. */
export interface Draft {
  readonly policy: EditPolicy;
  readonly server: KrmObject;
  readonly redacted: readonly Redaction[];
  /** What the source drops from `server`. There may be a value at each, which nobody here has seen. */
  readonly omitted: readonly Keys[];
  /** What the person sees: the server's object with their edits. Without any it is `server` itself. */
  readonly mine: KrmObject;
  /** The server's object, except that each edited place has the value that its edit was made against. */
  readonly base: KrmObject;
  /** Marks on what has been typed, until the server has it for good. See `marks.ts`. */
  readonly typed: readonly Place[];
  /** The writes whose effect on `server` is not known yet, oldest first. */
  readonly writes: readonly UnsettledWrite[];
  /** The differences between `server` and `mine`. They follow from the above, but for their order of typing. */
  readonly edits: readonly Edit[];
  /** New values for withheld keys. They are in none of the above. See `replacement.ts`. */
  readonly replacements: readonly Replacement[];
}

/** A draft without edits. */
export function cleanDraft(policy: EditPolicy, server: KrmObject, omitted: readonly Keys[]): Draft {
  return {
    policy,
    server,
    redacted: [],
    omitted,
    mine: server,
    base: server,
    typed: [],
    writes: [],
    edits: [],
    replacements: [],
  };
}

/** True when saving the draft would write something. */
export function hasChanges({ edits, replacements }: Draft): boolean {
  return edits.length + replacements.length > 0;
}
