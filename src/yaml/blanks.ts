import { type Edit, placementOf } from '../draft/edits.js';
import type { DraftAccess } from '../editor/draft-access.js';
import { equal } from '../json/equal.js';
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
  return value === undefined || (isMap(value) && Object.values(value).every(isHollow));
}

/** The blanks of a text that lie on the way to what has been `typed` in it. */
export function blanksAfter(
  draft: DraftAccess,
  visible: JsonMap,
  text: JsonMap,
  typed: readonly Edit[],
): Edit[] {
  const blanks = draft.editsBetween([], visible, text).filter(isBlank);
  if (blanks.length === 0) return blanks;
  const ways = new Set(
    typed.flatMap(({ path }) => path.map((_, index) => JSON.stringify(path.slice(0, index + 1)))),
  );
  return blanks.filter(({ path }) => ways.has(JSON.stringify(path)));
}

/** The visible part of a draft, with those blanks at which it has not changed. */
export function withBlanks(draft: DraftAccess, visible: JsonMap, blanks: readonly Edit[]): JsonMap {
  const holds = (blank: Edit): boolean =>
    equal(readPath(visible, blank.path), blank.base) && !draft.missingAncestor(blank);
  return overlay(visible, blanks.filter(holds).map(placementOf)) as JsonMap;
}
