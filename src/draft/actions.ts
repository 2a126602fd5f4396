import { KrmError } from '../api/error.js';
import { equal } from '../json/equal.js';
import { type Path, formatPath, readPath, startsWith, upToList } from '../json/path.js';
import { deepFreeze } from '../json/share.js';
import type { Field } from '../json/value.js';
import { baseFinder, editsFor, keyedPath, replaced, withEdits } from './draft.js';
import { type Draft, type Edit, agree, editKey, related, theirs } from './edit.js';
import { cannotSet, checkPath, checkReachable, copyJson } from './input.js';
import { overlay } from './overlay.js';
import { whyReadOnly } from './policy/protection.js';
import { reconcile } from './reconcile.js';

// In each action, `submitted` holds the edits of the writes that are not settled yet.

/** Sets a field, or removes it for `null`. */
export function setField(draft: Draft, submitted: readonly Edit[], path: Path, input: unknown): Draft {
  checkPath(path);
  checkEditable(draft, path);
  const value = copyJson(input, path) ?? undefined;
  if (value !== undefined) checkReachable(draft.value, path);
  return place(draft, submitted, copyJson(path, []) as Path, value);
}

/** Moves a map's entry to another key. */
export function renameKey(
  draft: Draft,
  submitted: readonly Edit[],
  map: Path,
  from: string,
  to: string,
): Draft {
  checkPath(map);
  const [source, target] = [
    [...map, from],
    [...map, to],
  ];
  checkEditable(draft, source);
  const value = readPath(draft.value, source);
  if (value === undefined) throw cannotSet(target, `there is no ${formatPath(source)} to rename`);
  if (from === to) return draft;
  if (readPath(draft.value, target) !== undefined) throw cannotSet(target, 'that key is in use');
  return setField(setField(draft, submitted, target, value), submitted, source, null);
}

/** Gives up the edits at and below a path, for the server's value. */
export function revertField(draft: Draft, submitted: readonly Edit[], given: Path): Draft {
  checkPath(given);
  const path = keyedPath(draft, given);
  const around = draft.edits.some(
    (edit) => !edit.order && edit.path.length < path.length && startsWith(path, edit.path),
  );
  if (around) return place(draft, submitted, path, readPath(draft.server, path));
  const edits = draft.edits.filter((edit) => !startsWith(edit.path, path));
  return reconcile(withEdits(draft, edits), submitted);
}

/** Takes the server's current value as seen, so that the edits which touch a path no longer conflict with it. */
export function keepLocalField(draft: Draft, submitted: readonly Edit[], given: Path): Draft {
  checkPath(given);
  const path = keyedPath(draft, given);
  const edits = draft.edits.map((edit) =>
    related(edit, { path }) ? { ...edit, base: theirs(draft.server, edit.path) } : edit,
  );
  return reconcile({ ...draft, edits }, submitted);
}

function checkEditable(draft: Draft, path: Path): void {
  const why = whyReadOnly(draft, path);
  if (why) throw new KrmError('READ_ONLY', `${formatPath(path) || 'The object'} is read-only: ${why}.`);
}

/** Puts a value in the draft, and works out anew the edits of the region around it. */
export function place(draft: Draft, submitted: readonly Edit[], path: Path, value: Field): Draft {
  if (equal(readPath(draft.value, path), value)) return draft;
  const region = upToList(draft.edits.find((edit) => startsWith(path, edit.path))?.path ?? path);
  const inRegion = (edit: Edit): boolean => startsWith(edit.path, region);
  const placedIn = (part: Path): Field =>
    overlay(readPath(draft.value, part), [{ path, value }], part.length);
  // A write that removed or added a parent is held against as a whole.
  const wider = submitted.find((edit) => edit.path.length < region.length && startsWith(region, edit.path));
  if (wider) return place(draft, submitted, wider.path, placedIn(wider.path));

  const mine = deepFreeze(placedIn(region));
  const earlier = draft.edits.filter(inRegion);
  const fresh = editsFor(draft, region, mine, earlier).filter((edit) => !isLeftOver(edit, path, earlier));
  for (const edit of fresh) {
    if (!equal(readPath(draft.value, edit.path), edit.value)) checkEditable(draft, edit.path);
  }
  const edits = holdAgainst(submitted.filter(inRegion), draft, region, mine, earlier, fresh);

  // The region keeps its place, so that a list of changes does not jump while somebody types.
  const others = draft.edits.filter((edit) => !inRegion(edit));
  const position = earlier[0] ? draft.edits.indexOf(earlier[0]) : others.length;
  // A removal can take emptied parents with it, so its result is worked out from the edits.
  const known = value === undefined ? undefined : replaced(draft, region, mine);
  return withEdits(draft, others.slice(0, position).concat(edits, others.slice(position)), known);
}

/** True for an empty map or list that came about only to hold what has now been removed from it. */
function isLeftOver(edit: Edit, changed: Path, earlier: readonly Edit[]): boolean {
  const empty = equal(edit.value, {}) || equal(edit.value, []);
  return (
    empty &&
    edit.base === undefined &&
    edit.path.length < changed.length &&
    !earlier.some(({ path, order }) => !order && startsWith(edit.path, path))
  );
}

/**
 * Makes one edit of each submitted field that has been typed into since, even back to the server's value.
 * Without it, the write would replace that typing when it lands.
 */
function holdAgainst(
  submitted: readonly Edit[],
  draft: Draft,
  region: Path,
  mine: Field,
  earlier: readonly Edit[],
  fresh: Edit[],
): Edit[] {
  const baseOf = baseFinder(draft.server, region, earlier);
  return submitted.reduce((edits, sent) => {
    const value = readPath(mine, sent.path.slice(region.length));
    const typed = !agree(sent, value, readPath(draft.value, sent.path));
    const wasHeld = earlier.some((edit) => related(edit, sent));
    const covered = edits.some(
      (edit) => editKey(edit) === editKey(sent) || (!edit.order && startsWith(sent.path, edit.path)),
    );
    if (covered || !(typed || wasHeld) || agree(sent, value, sent.value)) return edits;
    if (sent.order && !sent.order.fits(value)) return edits;
    const rest = edits.filter((edit) => sent.order ?? !startsWith(edit.path, sent.path));
    return [...rest, { ...sent, base: baseOf(sent), value }];
  }, fresh);
}
