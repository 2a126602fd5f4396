import type { KrmObject } from '../api/kubernetes/object.js';
import { type Edit, clashes, placementOf } from '../draft/edits.js';
import { agree, covers, placeId, touches, treeOf } from '../draft/place.js';
import { isStringData, storedAt, storedPath, storedValue } from '../draft/string-data.js';
import type { DraftAccess } from '../editor/draft-access.js';
import { equal } from '../json/equal.js';
import { groupBy } from '../json/group-by.js';
import { type Placement, overlay } from '../json/overlay.js';
import { readPath, upToList } from '../json/path.js';
import { deepFreeze } from '../json/share.js';
import type { JsonMap } from '../json/value.js';
import { UNMERGEABLE, merge } from './merge.js';

/** What a text was printed from. */
export interface Printed {
  /** The part of the draft that the text showed. */
  readonly shown: JsonMap;
  readonly server: KrmObject;
}

/**
 * Makes the changes of a text in the draft, which may have moved on since the text was printed. It returns those
 * that it left out, because they would undo a form's edit.
 */
export function applyChanges(
  draft: DraftAccess,
  printed: Printed,
  typed: JsonMap,
  given: readonly Edit[],
): Edit[] {
  if (given.length === 0) return [];
  const { server, mine: held, edits: earlier } = draft.current();
  const edited = treeOf(earlier.map(({ path }) => ({ path })));

  const changes: Edit[] = [];
  const outdated: Edit[] = [];
  for (const change of widened(draft, given, printed.shown, typed)) {
    const { path, order, base, mine } = change;
    // A list or an item that changes as one value would undo what a form has edited inside it since.
    const overlapsForm = !order && typeof mine === 'object' && touches(edited, change);
    const value = overlapsForm ? merge(base, mine, readPath(held, path)) : mine;
    if (value === UNMERGEABLE) outdated.push(change);
    else changes.push({ ...change, mine: deepFreeze(value) });
  }

  draft.batch(() => {
    draft.setFields(fieldsOf(changes, held));
    if (printed.server !== server)
      draft.setBases(basesAsPrinted(draft.current().edits, earlier, held, printed));
    draft.setBases(basesOfMovedTexts(draft, earlier));
  });
  return outdated;
}

/** The fields to set. The changes inside one list make one, since a list is set whole. */
function fieldsOf(changes: readonly Edit[], held: KrmObject): Placement[] {
  return groupBy(changes, ({ path }) => upToList(path)).map(([path, inside]) => ({
    path,
    value: overlay(readPath(held, path), inside.map(placementOf), path.length),
  }));
}

/** Where the server has changed what the text still showed as it was, the text's edit becomes a conflict. */
function basesAsPrinted(
  edits: readonly Edit[],
  earlier: readonly Edit[],
  held: KrmObject,
  { shown, server }: Printed,
): Placement[] {
  const wasEdited = new Set(earlier.map(placeId));
  return edits.flatMap((edit) => {
    const { path, order, mine, theirs } = edit;
    const untouched = agree(edit, readPath(held, path), mine);
    // The person has seen the server's value if the text showed it, as after their own save. They have also seen a
    // single value that a form has edited since. A text of several lines does not count: a colleague's lines may
    // have been merged into the draft, with no conflict to show them.
    const isSingle = typeof theirs === 'string' ? !theirs.includes('\n') : typeof theirs !== 'object';
    const wasSeen =
      equal(theirs, storedValue(server, path, readPath(shown, path))) ||
      (wasEdited.has(placeId(edit)) && isSingle);
    return untouched || wasSeen || clashes(edit) ? [] : { path, order, value: storedAt(server, path) };
  });
}

/** A Secret's value that goes from `stringData` to `data`, as when `12` gets its quotes, takes its conflict along. */
function basesOfMovedTexts(draft: DraftAccess, earlier: readonly Edit[]): Placement[] {
  const { server, mine } = draft.current();
  return earlier
    .filter(
      (edit) => isStringData(server, edit.path) && clashes(edit) && readPath(mine, edit.path) === undefined,
    )
    .map(({ path, base }) => ({ path: storedPath(server, path), value: base }))
    .filter(({ path }) => !equal(readPath(mine, path), readPath(server, path)));
}

/** Changes inside an item or a map that the draft no longer has become a change of that whole. */
function widened(draft: DraftAccess, changes: readonly Edit[], shown: JsonMap, typed: JsonMap): Edit[] {
  const lost = changes.flatMap((change) => {
    const path = draft.missingAncestor(change);
    return path ? [{ path }] : [];
  });
  const tree = treeOf(lost);
  const wholes = groupBy(lost, ({ path }) => path)
    .map(([path]) => path)
    .filter((path) => !covers(tree, { path: path.slice(0, -1) }));
  return [
    ...changes.filter((change) => !covers(tree, change)),
    ...wholes.map((path) => {
      const base = readPath(shown, path);
      return { path, base, theirs: base, mine: readPath(typed, path) };
    }),
  ];
}
