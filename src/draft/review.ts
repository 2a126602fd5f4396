import { equal } from '../json/equal.js';
import { groupBy } from '../json/group-by.js';
import type { MergePatch } from '../json/merge-patch.js';
import { overlay } from '../json/overlay.js';
import { type Keys, type Path, readPath, upToList } from '../json/path.js';
import { share } from '../json/share.js';
import { type Field, type Json, member } from '../json/value.js';
import type { Draft } from './draft.js';
import { type Edit, clashes } from './edits.js';
import { type Place, agree, covers, isItem, touches, treeOf } from './place.js';
import { whyReadOnly } from './policy/protection.js';
import { hasKey, sentFor } from './replacements.js';
import type { SettleRules } from './settle.js';
import { storedAt, storedPath } from './string-data.js';
import { type Submission, pendingWrite } from './unsettled-write.js';
import { writtenPlaces } from './written-fields.js';

/** One unsaved difference. For a reorder, `base` and `value` are the whole list. */
export interface Change {
  /** An item of a keyed list is named by its keys. Any other list is one value. */
  readonly path: Path;
  /** What saving it would do on the server. */
  readonly kind: 'add' | 'update' | 'delete';
  /** The server's value that it was made against. */
  readonly base: Json | undefined;
  /** The draft's value, which is `undefined` for a deletion. */
  readonly value: Json | undefined;
}

/** A field that the server has changed under an edit, or that has become read-only. */
export interface Conflict {
  /** The path of the change, which `revert` and `keepLocal` take. */
  readonly path: Path;
  /** The server's value that the edit was made against. */
  readonly base: Json | undefined;
  /** The draft's value. */
  readonly mine: Json | undefined;
  /** The server's value now. */
  readonly theirs: Json | undefined;
}

/** A draft's edits as a person reviews them. */
export interface Review {
  readonly edits: readonly Edit[];
  readonly changes: readonly Change[];
  /** The edits that may not be written. */
  readonly readOnly: ReadonlySet<Edit>;
  /** The merge patch for the others, or `null` when there are none. */
  readonly patch: MergePatch | null;
}

/** Reviews a draft. The patch keeps the identity of what is unchanged since `earlier`. */
export function reviewOf(draft: Draft, earlier?: Review): Review {
  const { edits } = draft;
  const readOnly = new Set(edits.filter(({ path }) => whyReadOnly(draft, path)));
  const patch = patchWith(
    null,
    draft,
    edits.filter((edit) => !readOnly.has(edit)),
  );
  return { edits, readOnly, changes: edits.map(changeOf), patch: share(earlier?.patch, patch) };
}

/** `reviewOf` after a keystroke, which replaces one edit among perhaps thousands. It looks only at the new ones. */
export function reviewAfterTyping(draft: Draft, earlier: Review): Review {
  const { edits } = draft;
  const [start, end] = sharedEnds(earlier.edits, edits);
  const fresh = edits.slice(start, edits.length - end);
  const gone = earlier.edits.slice(start, earlier.edits.length - end);
  const written = treeOf(fieldsOf(fresh).map((path) => ({ path })));
  const onlyPutsValues =
    earlier.readOnly.size === 0 &&
    gone.every((edit) => covers(written, edit)) &&
    !fresh.some(({ path }) => whyReadOnly(draft, path));
  if (!onlyPutsValues) return reviewOf(draft, earlier);

  return {
    ...earlier,
    edits,
    changes: earlier.changes
      .slice(0, start)
      .concat(fresh.map(changeOf), earlier.changes.slice(start + gone.length)),
    patch: patchWith(earlier.patch, draft, fresh),
  };
}

/** How many items two lists have in common at their start, and then at their end. */
function sharedEnds(a: readonly Edit[], b: readonly Edit[]): [number, number] {
  const shorter = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < shorter && a[start] === b[start]) start++;
  while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++;
  return [start, end];
}

/** A review's changes and patch, with those of the draft's replacements added. */
export function withReplacements(review: Review, draft: Draft): Pick<Review, 'changes' | 'patch'> {
  if (draft.replacements.length === 0) return review;
  const changes = draft.replacements.map(({ key, asked: { path, value } }): Change => {
    const kind = value === undefined ? 'delete' : hasKey(draft, key) ? 'update' : 'add';
    return { path, kind, base: undefined, value };
  });
  const values = changes.map(({ path, value }) => ({ path, value: value ?? null }));
  return {
    changes: [...review.changes, ...changes],
    patch: overlay(review.patch ?? undefined, values) as MergePatch,
  };
}

function changeOf({ path, base, mine, theirs }: Edit): Change {
  const kind = mine === undefined ? 'delete' : theirs === undefined ? 'add' : 'update';
  return Object.freeze({ path, kind, base, value: mine });
}

/** A patch with the draft's values for the fields of these edits. `null` removes a field. */
function patchWith(patch: MergePatch | null, draft: Draft, edits: readonly Edit[]): MergePatch | null {
  const values = fieldsOf(edits)
    .map((path) => ({ path, value: readPath(draft.mine, path) ?? null }))
    .filter(({ path, value }) => !equal(path.reduce<Field>(member, patch), value));
  return (overlay(patch ?? undefined, values) ?? null) as MergePatch | null;
}

/** The fields that saving these edits writes. Each is a whole list or lies outside all lists. */
export function fieldsOf(edits: readonly Place[]): Keys[] {
  return groupBy(edits, ({ path }) => upToList(path)).map(([path]) => path);
}

/** A draft's conflicts. A field that is being saved has none with what may be its own echo. */
export function conflictsOf(
  draft: Draft,
  lateTyping: SettleRules['lateTyping'],
  review?: Review,
): Conflict[] {
  const isReadOnly = (edit: Edit): boolean =>
    review ? review.readOnly.has(edit) : whyReadOnly(draft, edit.path) !== undefined;
  const contested = draft.edits.filter((edit) => clashes(edit) || isReadOnly(edit));
  const write = contested.length > 0 ? pendingWrite(draft.writes) : undefined;
  const written = write && treeOf(writtenPlaces(write));
  const isWritten = (edit: Edit): boolean =>
    touches(written, edit) || touches(written, { ...edit, path: storedPath(draft.server, edit.path) });
  const isExcused = (edit: Edit): boolean =>
    write !== undefined && isWritten(edit) && (lateTyping === 'keep' || isAsSubmitted(edit, write));
  return contested
    .filter((edit) => !isExcused(edit))
    .map(({ path, base, mine, theirs }): Conflict => ({ path, base, mine, theirs }))
    .concat(replacementConflicts(draft, lateTyping));
}

function replacementConflicts(draft: Draft, lateTyping: SettleRules['lateTyping']): Conflict[] {
  const write = pendingWrite(draft.writes);
  return draft.replacements
    .filter((replacement) => {
      const sent = write && sentFor(write, replacement);
      const isExcused = sent !== undefined && (lateTyping === 'keep' || sent === replacement.asked);
      return replacement.contested && !isExcused;
    })
    .map(({ asked }) => ({ path: asked.path, base: undefined, mine: asked.value, theirs: undefined }));
}

/** False for later typing, also where that gave the submitted value again. */
function isAsSubmitted(edit: Edit, { from, sent }: Submission): boolean {
  // An item that has vanished takes its base from the last version that had it.
  const sameBase = isItem(edit.path) || agree(edit, edit.base, storedAt(from, edit.path));
  return sameBase && agree(edit, edit.mine, readPath(sent, edit.path));
}
