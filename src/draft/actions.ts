import { KrmError } from '../api/error.js';
import { equal } from '../json/equal.js';
import type { Placement } from '../json/overlay.js';
import { type Path, formatPath, readPath, startsWith } from '../json/path.js';
import { deepFreeze } from '../json/share.js';
import type { Draft } from './draft.js';
import { type Edit, clashes } from './edits.js';
import { cannotSet, checkPath, checkReachable, copyJson } from './input.js';
import { keyedPath } from './lists/keyed-paths.js';
import { released, withBases, withValues } from './place-values.js';
import { type Place, placeId, touches, treeOf } from './place.js';
import { whyReadOnly } from './policy/protection.js';
import { isWithin, keepingReplacements, uncontested } from './replacements.js';

// What a person can do to a draft. Misuse throws.

/** Sets a field, or removes it for `null`. */
export function setField(draft: Draft, path: Path, input: unknown): Draft {
  checkPath(path);
  checkEditable(draft, path);
  const value = copyJson(input, path) ?? undefined;
  if (value !== undefined) checkReachable(draft.mine, path);
  return setFields(draft, [{ path: copyJson(path, []) as Path, value }]);
}

/** Sets several fields at once, and takes their values over. */
export function setFields(draft: Draft, values: readonly Placement[]): Draft {
  const next = withValues(
    draft,
    values.map(({ path, value }) => ({ path, value: deepFreeze(value) })),
  );
  // A policy can allow a map and withhold a field inside it.
  const set = treeOf(values);
  for (const edit of next.edits.filter((edit) => touches(set, edit))) {
    if (!equal(readPath(draft.mine, edit.path), edit.mine)) checkEditable(draft, edit.path);
  }
  return next;
}

/** Moves a map's entry to another key. */
export function renameKey(draft: Draft, map: Path, from: string, to: string): Draft {
  checkPath(map);
  const source = [...map, from];
  const target = [...map, to];
  checkEditable(draft, source);
  const value = readPath(draft.mine, source);
  if (value === undefined) throw cannotSet(target, `there is no ${formatPath(source)} to rename`);
  if (from === to) return draft;
  if (readPath(draft.mine, target) !== undefined) throw cannotSet(target, 'that key is in use');
  return setField(setField(draft, target, value), source, null);
}

/** Gives up the edits at and below a path, for the server's value. */
export function revertField(draft: Draft, given: Path): Draft {
  checkPath(given);
  const rest = keepingReplacements(draft, (replacement) => !isWithin(replacement, given));
  return revertEdits(rest, keyedPath(draft, given));
}

function revertEdits(draft: Draft, path: Path): Draft {
  if (!wholeAround(draft, path)) {
    const reverted = [...draft.edits, ...draft.typed].some((place) => startsWith(place.path, path));
    return reverted ? released(draft, [{ path }]) : draft;
  }
  // Inside a whole, nothing follows the server by itself.
  const next = withValues(draft, [{ path, value: readPath(draft.server, path) }]);
  return { ...next, typed: next.typed.filter((mark) => !startsWith(mark.path, path)) };
}

/**
 * Takes the server's current value as seen, so that the edits which touch a path no longer conflict with it. That
 * goes only for the conflicts that are `shown`: one that hides behind a write has not been seen.
 */
export function keepLocalField(draft: Draft, given: Path, shown: readonly Place[]): Draft {
  checkPath(given);
  const [kept, seen] = [treeOf([{ path: keyedPath(draft, given) }]), new Set(shown.map(placeId))];
  const isSeen = ({ path }: Place): boolean => seen.has(placeId({ path }));
  return withoutClashes(
    uncontested(draft, (replacement) => isWithin(replacement, given) && isSeen(replacement.asked)),
    draft.edits.filter((edit) => touches(kept, edit) && isSeen(edit)),
  );
}

/** Makes the server's current values the bases of these edits. */
export function withoutClashes(draft: Draft, edits: readonly Edit[]): Draft {
  return withBases(
    draft,
    edits.filter(clashes).map(({ path, order, theirs }) => ({ path, order, value: theirs })),
  );
}

/** The edit that a path lies inside of, such as that of a new item or of a list without keys. */
export function wholeAround({ edits }: Draft, path: Path): Edit | undefined {
  return edits.find((edit) => !edit.order && edit.path.length < path.length && startsWith(path, edit.path));
}

function checkEditable(draft: Draft, path: Path): void {
  const why = whyReadOnly(draft, path);
  if (why) throw new KrmError('READ_ONLY', `${formatPath(path) || 'The object'} is read-only: ${why}.`);
}
