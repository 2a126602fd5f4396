import { type Edit, placementOf } from '../draft/edits.js';
import type { DraftAccess } from '../editor/draft-access.js';
import { equal } from '../json/equal.js';
import { groupBy } from '../json/group-by.js';
import { overlay } from '../json/overlay.js';
import { readPath } from '../json/path.js';
import { type Field, type JsonMap, isMap } from '../json/value.js';

// On the way to a map's first entry, or after its last, a text has an empty map where the draft has none, or the
// other way round. Such a blank is left as it was typed, since the caret is likely to be there.

/** True for a difference between empty maps and none. */
export function isBlank({ base, mine }: Edit): boolean {
  return isHollow(base) && isHollow(mine);
}

function isHollow(value: Field): boolean {
  return value === undefined || (isMap(value) && Object.keys(value).every((key) => isHollow(value[key])));
}

/** The blanks of a text that lie on the way to what has been `typed` in it. */
export function blanksAfter(
  draft: DraftAccess,
  visible: JsonMap,
  text: JsonMap,
  typed: readonly Edit[],
): Edit[] {
  const ways = groupBy(
    typed.flatMap(({ path }) => path.map((_, index) => path.slice(0, index + 1))),
    (way) => way,
  ).map(([way]) => way);
  // Most typing is nowhere near a blank, and is not worth a walk over both objects.
  const hollow = ways.filter((way) => isHollow(readPath(visible, way)) && isHollow(readPath(text, way)));
  if (hollow.length === 0) return [];
  const ids = new Set(hollow.map((way) => JSON.stringify(way)));
  return draft
    .editsBetween([], visible, text)
    .filter((edit) => isBlank(edit) && ids.has(JSON.stringify(edit.path)));
}

/** The visible part of a draft, with those blanks at which it has not changed. */
export function withBlanks(draft: DraftAccess, visible: JsonMap, blanks: readonly Edit[]): JsonMap {
  const holds = (blank: Edit): boolean =>
    equal(readPath(visible, blank.path), blank.base) && !draft.missingAncestor(blank);
  return overlay(visible, blanks.filter(holds).map(placementOf)) as JsonMap;
}
