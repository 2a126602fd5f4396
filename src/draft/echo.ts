import type { KrmObject } from '../api/kubernetes/object.js';
import { overlaps, type Path, readPath, startsWith, upToList } from '../json/path.js';
import { isMap } from '../json/value.js';
import { editsBetween } from './diff.js';
import { withEdits } from './draft.js';
import { type Draft, type Edit, agree, clashes, related, theirs } from './edit.js';
import { isStringData, storedPath, storedValue } from './string-data.js';

/** What becomes of typing in a field while its save is under way. */
export type LateTyping = 'conflict' | 'keep';

/** True when an edit is still the one that the write of `sent` submitted, and not that value typed again. */
export function isAsSubmitted(edit: Edit, sent: Draft): boolean {
  return (
    isSubmitted(edit, sent) &&
    agree(edit, edit.value, readPath(sent.value, edit.path)) &&
    // The edit of an item that has vanished takes its base from the last version that had it.
    (sharesBase(edit, sent) || isMap(edit.path.at(-1)))
  );
}

/** False for typing that was made against a later value than the write was. */
function sharesBase(edit: Edit, sent: Draft): boolean {
  return agree(edit, edit.base, theirs(sent.server, edit.path));
}

/** True when the write of `sent` submitted a value for an edit's field. */
export function isSubmitted(edit: Edit, sent: Draft): boolean {
  return sent.edits.some((other) => related(edit, other));
}

/** The draft without what the write of `sent` submitted. */
export function dropSubmitted(draft: Draft, sent: Draft): Draft {
  return withEdits(
    draft,
    draft.edits.filter((edit) => !isAsSubmitted(edit, sent)),
  );
}

/**
 * Settles an accepted write against a draft whose server object includes it. `echo` is the version that the
 * write made, if that was seen. The edits that come back are still to be reconciled.
 */
export function settleEcho(
  draft: Draft,
  sent: Draft,
  echo: KrmObject | undefined,
  lateTyping: LateTyping,
): { edits: Edit[]; notKept: Path[] } {
  const written = echo ?? draft.server;
  const notKept: Path[] = [];

  const wasIgnored = (edit: Edit): boolean =>
    !draft.redacted.some(({ path }) => overlaps(path, storedPath(written, edit.path))) &&
    agree(edit, theirs(written, edit.path), theirs(sent.server, edit.path));

  // Where the receipt's version was never seen, only the submitted value can be taken as the person's own.
  const lateBase = (edit: Edit, { path, base }: Edit): Edit['base'] => {
    if (lateTyping === 'conflict') return readPath(edit.base, path.slice(edit.path.length));
    // Beyond what was written, the echo can hold the work of others.
    const own = echo && sent.edits.some((other) => startsWith(path, upToList(other.path)));
    return own ? theirs(echo, path) : storedValue(written, path, base);
  };

  const edits = draft.edits.flatMap((edit): Edit[] => {
    // An edit that the echo equals was dropped when that came, so this one has been typed since.
    if (!isSubmitted(edit, sent) || agree(edit, theirs(written, edit.path), edit.value)) return [edit];
    if (isAsSubmitted(edit, sent)) {
      if (isStringData(written, edit.path) || !wasIgnored(edit)) return [];
      notKept.push(edit.path);
      return [edit];
    }
    // Typing that was made against a later version than the write is not moved back onto its echo.
    if (!sharesBase(edit, sent) || !clashes(draft.server, edit) || wasIgnored(edit)) return [edit];
    const submitted = readPath(sent.value, edit.path);
    const whole = [{ ...edit, base: submitted }];
    // The parts of an item that has gone since would have nothing to stand on.
    if (isMap(submitted) && isMap(edit.value) && !theirs(draft.server, edit.path)) return whole;
    const typed = edit.order ? whole : editsBetween(draft, edit.path, submitted, edit.value);
    return typed.map((part) => ({ ...part, base: lateBase(edit, part) }));
  });
  return { edits, notKept };
}
