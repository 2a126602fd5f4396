import type { KrmObject } from '../api/kubernetes/object.js';
import { equal } from '../json/equal.js';
import { groupBy } from '../json/group-by.js';
import { type Placement, overlay } from '../json/overlay.js';
import { readPath, upToList } from '../json/path.js';
import type { Json } from '../json/value.js';
import type { Draft } from './draft.js';
import { type Edit, clashes } from './edits.js';
import { withBases } from './place-values.js';
import { agree, covers, treeOf } from './place.js';
import { merge } from './rebase.js';
import { storedAt, storedPath } from './string-data.js';
import type { Submission } from './unsettled-write.js';
import { hidesAny } from './withheld.js';
import { writtenFields, writtenPlaces } from './written-fields.js';

// Typing that goes on during a save stands on what that save stored, so that nobody conflicts with themselves.

/**
 * Takes the values of a write whose answer was lost for the person's own. Say the write of `hel` lands late, when
 * the draft holds `hello`: the edit is then from `hel` to `hello`.
 */
export function onTopOf(draft: Draft, write: Submission): Draft {
  // Another lost write may have led, unseen, from the base to the value that this one was made against.
  const isReached = ({ path, base }: Edit): boolean =>
    draft.writes.some(
      ({ from, expected }) =>
        equal(storedAt(from, path), base) && equal(storedAt(expected, path), storedAt(write.from, path)),
    );
  const chained = basesAfter(draft, write, [write.expected]).filter(({ edit }) => isReached(edit));
  const own = [...basesAfter(draft, write, []), ...chained].filter(({ edit, value }) =>
    agree(edit, value, edit.theirs),
  );
  return ownPartsOfWholes(withBases(draft, own), write);
}

/**
 * Say a map is removed while a write changes two of its keys, and a colleague then changes one. The map is in
 * conflict. Should it come apart again, only the colleague's key must be.
 */
function ownPartsOfWholes(draft: Draft, write: Submission): Draft {
  const contested = treeOf(draft.edits.filter(clashes));
  if (!contested) return draft;
  const own = writtenFields(draft, write, draft.server).flatMap(({ path, order, theirs, result, isSent }) => {
    const stored = storedPath(draft.server, path);
    const parent = stored.slice(0, -1);
    const isInside = covers(contested, { path: parent });
    const moves = isSent && !order && isInside && equal(readPath(draft.base, stored), theirs);
    return moves ? [{ path: stored, value: result }] : [];
  });
  return withBases(draft, own);
}

/**
 * The bases of the edits that clash, moved by what a write did. Say `0.5` is saved, `0.7` is typed, and the echo
 * holds `500m`: the edit is then from `500m` to `0.7`. `since` is as for `settle`.
 */
export function basesAfter(
  draft: Draft,
  write: Submission,
  since: readonly KrmObject[],
): (Placement & { edit: Edit })[] {
  const [echo] = since;
  const clashing = draft.edits.filter(clashes);
  if (clashing.length === 0) return [];
  const own = echo ? ownPart(draft, write, echo) : write.expected;
  const written = echo && treeOf(writtenPlaces(write));
  return clashing.flatMap((edit) => {
    const { path, order, base } = edit;
    const [before, after] = [storedAt(write.from, path), storedAt(own, path)];
    if (order) return agree(edit, base, before) ? [{ path, order, value: after, edit }] : [];
    // The write replaced this value, so earlier changes by others are no conflict. Later ones are, even if they
    // have brought it back.
    const hasStood = since.every((version) => equal(storedAt(version, path), after));
    if (covers(written, edit) && hasStood) return [{ path, value: after, edit }];
    // Where the base is what the write started from, or what it sent, it follows the write like an untouched field.
    const value = [before, storedAt(write.expected, path)].reduce(
      (mine, known) => merge(draft, path, { base: known, mine, theirs: after }).mine,
      base,
    );
    return equal(value, base) ? [] : [{ path, value, edit }];
  });
}

/** The object as the write alone left it. Beyond what was written, the echo can hold the work of others. */
function ownPart(draft: Draft, write: Submission, echo: KrmObject): KrmObject {
  const regions = groupBy(writtenPlaces(write), ({ path }) => upToList(path));
  const values = regions
    // The echo lacks a withheld value, but the write has not removed it.
    .filter(([path]) => !hidesAny(draft, path))
    .map(([path]) => ({ path, value: readPath(echo, path) }));
  return overlay(write.expected as Json, values) as KrmObject;
}
