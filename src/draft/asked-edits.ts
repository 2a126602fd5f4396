import { readPath, startsWith } from '../json/path.js';
import { withEdits } from './draft.js';
import { type Draft, type Edit, isChange, related, theirs } from './edit.js';
import { changedEdits } from './review.js';

/**
 * The part of a draft that was already there in `asked`, an earlier state of it, with the values it had then.
 * An edit that has since been saved or given up is left out, and so is every later one.
 */
export function askedPart(draft: Draft, asked: Draft): Draft {
  const { server } = draft;
  const edits = changedEdits(draft).flatMap((edit): Edit[] => {
    const earlier = asked.edits.filter((other) => related(edit, other));
    if (earlier.some((other) => covers(other, edit))) {
      return [{ ...edit, value: readPath(asked.value, edit.path) }];
    }
    return earlier.map((other) => ({ ...other, base: theirs(server, other.path) }));
  });
  return withEdits(
    draft,
    edits.filter((edit) => isChange(server, edit)),
  );
}

/** True when `outer` decides all that `inner` does. The order of a list does not decide what it holds. */
function covers(outer: Edit, inner: Edit): boolean {
  return startsWith(inner.path, outer.path) && (!outer.order || inner.order !== undefined);
}
