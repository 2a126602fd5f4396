import type { KrmObject } from '../api/kubernetes/object.js';
import { place } from '../draft/actions.js';
import { type Draft, type Edit, agree, clashes, editKey, theirs } from '../draft/edit.js';
import { groupBy, overlay } from '../draft/overlay.js';
import { lostFooting } from '../draft/reconcile.js';
import { storedValue } from '../draft/string-data.js';
import { equal } from '../json/equal.js';
import { type Path, overlaps, readPath, startsWith, upToList } from '../json/path.js';
import type { Json, JsonMap } from '../json/value.js';
import { UNMERGEABLE, merge } from './merge.js';

// Setting a field costs a pass over the draft's edits, so a paste that changes more sets the object at once.
const MAX_SINGLE_FIELDS = 8;

/** What a text was printed from. */
export interface Printed {
  /** The part of the draft that the text showed. */
  readonly shown: JsonMap;
  readonly server: KrmObject;
}

/**
 * Makes the changes of a text in the draft, which may have moved on since the text was printed. Those that would
 * undo a form's edit come back as `outdated`.
 */
export function applyChanges(
  draft: Draft,
  submitted: readonly Edit[],
  printed: Printed,
  typed: JsonMap,
  given: readonly Edit[],
): { draft: Draft; outdated: Edit[] } {
  const changes: Edit[] = [];
  const outdated: Edit[] = [];
  for (const change of widened(draft, given, printed.shown, typed)) {
    const value = withFormEdits(draft, change);
    if (value === UNMERGEABLE) outdated.push(change);
    else changes.push({ ...change, value });
  }
  const wanted = overlay(draft.value as Json, changes);
  const regions = groupBy(changes, ({ path }) => upToList(path)).map(([region]): Path => region);
  const next = (regions.length > MAX_SINGLE_FIELDS ? [[]] : regions).reduce(
    (result, region) => place(result, submitted, region, readPath(wanted, region)),
    draft,
  );
  return { draft: printed.server === draft.server ? next : againstPrinted(draft, next, printed), outdated };
}

/** Where the server has changed what the text still showed as it was, the text's edit becomes a conflict. */
function againstPrinted(before: Draft, next: Draft, { shown, server }: Printed): Draft {
  const earlier = new Set(before.edits.map(editKey));
  const edits = next.edits.map((edit) => {
    const { path } = edit;
    const current = theirs(next.server, path);
    const untouched = agree(edit, readPath(before.value, path), edit.value);
    // The text may have shown an edit that has been saved since, and a form shows a single field whole.
    const wasSeen =
      equal(current, storedValue(server, path, readPath(shown, path))) ||
      (earlier.has(editKey(edit)) && typeof current !== 'object');
    return untouched || wasSeen || clashes(next.server, edit)
      ? edit
      : { ...edit, base: theirs(server, path) };
  });
  return { ...next, edits };
}

/** Changes inside an item or a map that the draft no longer has become a change of that whole. */
function widened(draft: Draft, changes: readonly Edit[], shown: JsonMap, typed: JsonMap): Edit[] {
  const lost = changes.map((change) => lostFooting({ ...draft, server: draft.value }, change) ?? []);
  const wholes = groupBy(lost, (path) => path)
    .map(([path]) => path)
    .filter((path) => path.length > 0)
    .filter((path, _, all) => !all.some((other) => other.length < path.length && startsWith(path, other)));
  return [
    ...changes.filter(({ path }) => !wholes.some((whole) => startsWith(path, whole))),
    ...wholes.map((path) => ({ path, base: readPath(shown, path), value: readPath(typed, path) })),
  ];
}

/** A list or an item that changes as one value would undo what a form has edited inside it since. */
function withFormEdits(draft: Draft, { path, base, value, order }: Edit): ReturnType<typeof merge> {
  const held = readPath(draft.value, path);
  if (order || typeof value !== 'object' || equal(held, base)) return value;
  return draft.edits.some((edit) => overlaps(edit.path, path)) ? merge(base, value, held) : value;
}
