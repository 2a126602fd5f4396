import type { KrmObject } from '../../../api/kubernetes/object.js';
import type { Draft } from '../../../draft/draft.js';
import { type Edit, clashes, editsAt, editsBetween, placementOf } from '../../../draft/edits.js';
import { isEmpty } from '../../../draft/parts.js';
import { released, withBases, withValues } from '../../../draft/place-values.js';
import { type Place, agree, covers, touches, treeOf } from '../../../draft/place.js';
import { whyReadOnly } from '../../../draft/policy/protection.js';
import { merge } from '../../../draft/rebase.js';
import { asStored, isStringData, storedPath, storedValue } from '../../../draft/string-data.js';
import { mergedText } from '../../../draft/text-merges.js';
import { equal } from '../../../json/equal.js';
import { groupBy } from '../../../json/group-by.js';
import { arrange, keepsOrder } from '../../../json/keyed-list.js';
import { type Placement, overlay } from '../../../json/overlay.js';
import { type Path, readPath } from '../../../json/path.js';
import { type Field, type Json, isList, isNode } from '../../../json/value.js';
import { type Saved, saveOf } from './as-saved.js';
import type { Step } from './step.js';

/** The draft with the reverse of a step merged into it, whatever has happened since. */
export function takeBack(draft: Draft, step: Step, saves: readonly Saved[] = []): Draft {
  const written = treeOf(draft.writes.flatMap(({ edits }) => edits));
  // Back at its base, a place has no edit and follows the server, unless a write may bring the step there.
  const endsEdit = (edit: Edit): boolean =>
    !clashes(edit) &&
    !touches(written, { path: edit.path }) &&
    agree(edit, edit.mine, readPath(draft.base, edit.path));
  const edits = reverseOf(draft, step).filter((edit) => endsEdit(edit) || !whyReadOnly(draft, edit.path));
  const values = edits.filter(({ order }) => !order);
  const orders = edits.filter(({ order }) => order);

  const typed = withValues(withValues(draft, values.map(placementOf)), orders.map(placementOf));
  const next = withItemsInPlace(released(typed, edits.filter(endsEdit)), draft, step);
  // Where the draft no longer held what the step left, somebody has changed it since, and that is a conflict. Not
  // so if it was their own save, as when the step reverted a field that was on its way.
  const merged = treeOf(step.merged);
  const isOwn = (place: Place): boolean =>
    !covers(merged, place) && saveOf(saves, place, readPath(draft.mine, place.path)) !== undefined;
  const changesSince = (edit: Edit): Edit[] =>
    edit.order
      ? [edit]
      : editsBetween(draft, edit.path, edit.base, edit.theirs).filter((part) => !isLeftover(part));
  const overtaken = edits
    .filter((edit) => clashes(edit) && !changesSince(edit).every(isOwn))
    .map((edit) => ({ path: edit.path, order: edit.order, value: outdatedBase(draft, edit) }));
  // Say a Secret's text is removed, an edit of its key in data is saved, and the removal is undone. Only the person's
  // own save has outdated the text's base, so the text stands on the present value in data.
  const contested = treeOf(draft.edits.filter(clashes));
  const standsOnData = (edit: Edit): boolean => {
    const path = storedPath(draft.server, edit.path);
    const isAsItWas = equal(readPath(draft.mine, path), readPath(step.after, path)) || isOwn({ path });
    const wasOpen = clashes(edit) && !saves.some((save) => saveOf([save], { path }, edit.theirs)?.keptTyping);
    return isStringData(draft.server, edit.path) && isAsItWas && !wasOpen && !covers(contested, { path });
  };
  // A conflict whose resolution has been sent stays resolved, or the write would conflict with its own echo.
  const reopened = step.rebased
    .filter((edit) => !touches(written, edit) && !standsOnData(edit))
    .filter((edit) => !saveOf(saves, edit, edit.theirs)?.keptTyping)
    .filter((edit) => agree(edit, edit.baseAfter, readPath(draft.base, edit.path)))
    .map(({ path, order, base }) => ({ path, order, value: base }));
  const edited = treeOf(next.edits);
  const onEdits = (bases: Placement[]): Placement[] => bases.filter((base) => touches(edited, base));
  return withBases(withBases(next, onEdits(overtaken)), onEdits(reopened));
}

/** Taking back the only part of a map or list that has been saved leaves it empty, where it was absent before. */
function isLeftover({ base, mine }: Edit): boolean {
  return base === undefined && isEmpty(mine);
}

/** The base that puts an undo in conflict: the draft's own, with what the step left wherever that has changed since. */
function outdatedBase(draft: Draft, { path, order, base: left, theirs: now }: Edit): Field {
  if (order || !isNode(left)) return storedValue(draft.server, path, left);
  return merge(draft, path, { base: now, mine: left, theirs: readPath(draft.base, path) }).mine;
}

/** What is left of a waiting commit's draft when a step in it is undone. It gains no place that it did not have. */
export function askedWithout(asked: Draft, step: Step): Draft {
  const [next, edited] = [takeBack(asked, step), treeOf([...asked.edits, ...asked.typed])];
  const gained = next.edits.filter((edit) => !covers(edited, edit));
  // Of a whole that the undo removes again, the commit keeps to its own parts.
  const wholes = treeOf(gained);
  const parts = asked.edits.filter((edit) => !edit.order && covers(wholes, edit));
  const values = parts.map(({ path }) => ({ path, value: readPath(next.mine, path) }));
  return withBases(
    withValues(released(next, gained), values),
    parts.map(({ path, base }) => ({ path, value: base })),
  );
}

/** What taking a step back changes in the draft. `base` is what the step left, and `theirs` what is there now. */
function reverseOf(draft: Draft, { before, after, removed }: Step): Edit[] {
  // Part by part, so that taking back the first label does not remove the labels that others have added.
  const forward = editsBetween(draft, [], before, after).filter(
    (edit) => !edit.order || !keepsOrder(edit.base, edit.mine, edit.order),
  );
  // But a map or list that had been removed, and that the step alone brought back, is removed again.
  const removals = treeOf(removed);
  const wasRemoved = (path: Path): boolean =>
    covers(removals, { path }) && equal(readPath(draft.mine, path), readPath(after, path));
  const retyped = groupBy(forward, ({ path }) => path.slice(0, -1))
    .filter(([path]) => wasRemoved(path) && !whyReadOnly(draft, path))
    .map(([path]) => ({ path, value: undefined }));
  const reversed = overlay(after, [
    ...retyped,
    ...forward.map(({ path, order, base }) => ({ path, order, value: base })),
  ]);
  const theirs = draft.mine as Json;
  const merged = merge(draft, [], { base: after, mine: reversed, theirs }, treeOf(forward));
  const stored = asStored(after as KrmObject);
  return editsAt(draft, [], { ...merged, theirs }).flatMap((edit) => {
    // In a Secret, the person's own text may have been stored in the place of what the step put in data.
    if (clashes(edit) && equal(edit.theirs, readPath(stored, edit.path))) return [];
    const text = clashes(edit) ? mergedText(draft, edit.path, edit) : undefined;
    return text === undefined ? edit : { ...edit, base: edit.theirs, mine: text };
  });
}

/** Moves the items that have come back from the end of their list to where they were. No other item moves. */
function withItemsInPlace(next: Draft, draft: Draft, { before, after }: Step): Draft {
  // A list whose only move is that of a new item still follows the server's order.
  const reordered = treeOf(draft.edits.filter((edit) => edit.order && !agree(edit, edit.mine, edit.theirs)));
  return editsBetween(draft, [], after, before).reduce((result, edit) => {
    const { path, order } = edit;
    const items = readPath(result.mine, path);
    if (!order || !isList(items) || !keepsOrder(edit.base, edit.mine, order)) return result;
    const present = readPath(covers(reordered, edit) ? draft.mine : draft.server, path);
    const value = arrange(arrange(items, edit.mine, order), present, order);
    return whyReadOnly(draft, path) ? result : withValues(result, [{ path, value }]);
  }, next);
}
