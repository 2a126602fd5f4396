import type { Edit } from '../draft/edits.js';
import { placeId } from '../draft/place.js';
import type { DraftAccess } from '../editor/draft-access.js';
import { equal } from '../json/equal.js';
import { type Path, overlaps, readPath, upToList } from '../json/path.js';
import { type JsonMap, isMap } from '../json/value.js';
import { isBlank } from './blanks.js';

/** What a person changed in a text. */
export interface TextChanges {
  readonly allowed: readonly Edit[];
  readonly refused: readonly Edit[];
  /** Not allowed, but with nothing to report: they have no content, or bring what the draft has already. */
  readonly harmless: readonly Edit[];
  /** The read-only fields that the text leaves out, as a manifest does. */
  readonly omitted: readonly Edit[];
}

/** The differences between two texts, split by whether they can be edited. */
export function changesInText(
  draft: DraftAccess,
  hidden: readonly Path[],
  shown: JsonMap,
  typed: JsonMap,
): TextChanges {
  const { server, mine: held, edits } = draft.current();
  const unseen = hidden.filter((path) => readPath(held, path) !== undefined);
  const edited = new Set(edits.map(placeId));
  // An edit whose field has become read-only can still be taken back.
  const takesBack = (change: Edit): boolean =>
    edited.has(placeId(change)) && equal(change.mine, readPath(server, change.path));
  const isAllowed = (change: Edit): boolean =>
    (!draft.whyReadOnly(change.path) || takesBack(change)) &&
    !unseen.some((path) => overlaps(path, change.path));
  // A map that cannot be removed whole, as the annotations cannot, may still lose each of its keys.
  const split = (change: Edit): Edit[] => {
    if (isAllowed(change) || change.mine !== undefined || !isMap(change.base)) return [change];
    const parts = draft.editsBetween(change.path, change.base, {}).flatMap(split);
    return parts.some(isAllowed) ? parts : [change];
  };
  const changes = draft.editsBetween([], shown, typed).flatMap(split);
  const others = changes.filter((change) => !isAllowed(change));
  // A list is written whole, so one that lacks an item is a changed list.
  const isOmitted = ({ path, mine }: Edit): boolean =>
    mine === undefined && upToList(path).length === path.length;
  const isHarmless = (change: Edit): boolean =>
    isBlank(change) || equal(change.mine, readPath(held, change.path));
  const present = others.filter((change) => !isOmitted(change));
  return {
    allowed: changes.filter(isAllowed),
    refused: present.filter((change) => !isHarmless(change)),
    harmless: present.filter(isHarmless),
    omitted: others.filter(isOmitted),
  };
}
