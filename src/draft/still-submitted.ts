import type { KrmObject } from '../api/kubernetes/object.js';
import { equal } from '../json/equal.js';
import { isReordered } from '../json/keyed-list.js';
import { readPath } from '../json/path.js';
import { isMap } from '../json/value.js';
import type { Draft } from './draft.js';
import { editsBetween } from './edits.js';
import { released } from './place-values.js';
import { type Place, agree, isItem, touches, treeOf } from './place.js';
import { keepingReplacements, sentFor } from './replacements.js';
import { storedValue } from './string-data.js';
import { mergedText } from './text-merges.js';
import type { Submission } from './unsettled-write.js';
import { hidesAny } from './withheld.js';
import { type WrittenField, writtenFields, writtenPlaces } from './written-fields.js';

// Which of a draft's edits are those of an accepted write, and which have been typed since it left.

/** For an object that has gone before the echo: what the server accepted does not belong in a recovery copy. */
export function withoutSubmitted(draft: Draft, write: Submission): Draft {
  const submitted = withoutRetypedOrders(draft, write, stillSubmitted(draft, write));
  return released(withoutSentValues(draft, write), submitted);
}

/** An order that has been typed since can agree with the sent one, and still say where a new item goes. */
export function withoutRetypedOrders(draft: Draft, write: Submission, places: readonly Place[]): Place[] {
  const retyped = treeOf(typedSince(draft, write).filter(({ order }) => order));
  const saysMore = ({ path, order }: Place): boolean =>
    order !== undefined &&
    touches(retyped, { path, order }) &&
    isReordered(readPath(write.sent, path), readPath(draft.mine, path), order);
  return places.filter((place) => !saysMore(place));
}

function typedSince(draft: Draft, write: Submission): Place[] {
  const sentWith = new Set(write.typed);
  return draft.typed.filter((mark) => !sentWith.has(mark));
}

/** The draft without the new values for withheld keys that a write has carried. */
export function withoutSentValues(draft: Draft, write: Submission): Draft {
  return keepingReplacements(draft, (replacement) => sentFor(write, replacement) !== replacement.asked);
}

/** The fields of a write that the draft still holds as edits, just as they were sent. */
export function stillSubmitted(draft: Draft, write: Submission, echo?: KrmObject): WrittenField[] {
  const result = echo ?? draft.server;
  // A removed map that has been typed into since is in the draft as the removals of its keys.
  const edits = write.edits.flatMap((edit) => {
    const { path, mine, theirs } = edit;
    const isApart = mine === undefined && !isItem(path) && isMap(theirs) && isMap(readPath(draft.mine, path));
    return isApart ? editsBetween(draft, path, theirs, {}) : edit;
  });
  const triedBefore = treeOf(draft.writes.filter(({ id }) => id < write.id).flatMap(writtenPlaces));
  const [typed, retyped] = [treeOf(draft.typed), treeOf(typedSince(draft, write))];
  return writtenFields(draft, { ...write, edits }, result).filter((field) => {
    const { path, order, mine, theirs, isOld, isSent } = field;
    // A text can differ from the sent one without typing, by the lines of others that were merged into it.
    const hasDrifted = typeof mine === 'string' && readPath(draft.mine, path) !== mine;
    if (hasDrifted && touches(typed, field) && !touches(retyped, field)) return true;
    // An edit that the echo equals was dropped when that came, so whatever is there has been typed since.
    const isEchoed = isSent && agree(field, field.result, storedValue(result, path, mine));
    // So was the removal of a Secret's data that its own text has filled again.
    const isRefilled = isSent && mine === undefined && equal(readPath(draft.base, path), field.result);
    if ((isEchoed || isRefilled) && (order || !isOld) && !hidesAny(draft, path)) return false;
    // Where the echo was missed, the saved lines have been merged into a later text as if they were unsaved.
    const merged = echo ? undefined : mergedText(draft, path, { base: theirs, mine, theirs: field.result });
    if (merged !== undefined && merged === readPath(draft.mine, path)) return true;
    // Autosave may have taken the echo, or a part of it, for the landing of a lost first try, and moved the base.
    const mayHaveMoved = echo === draft.server || (echo !== undefined && touches(triedBefore, field));
    const hasBase = mayHaveMoved || agree(field, readPath(draft.base, path), theirs);
    return hasBase && agree(field, readPath(draft.mine, path), mine);
  });
}
