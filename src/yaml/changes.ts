import { editsBetween } from '../draft/diff.js';
import { type Draft, type Edit, editKey } from '../draft/edit.js';
import { whyReadOnly } from '../draft/policy/protection.js';
import { equal } from '../json/equal.js';
import { type Path, overlaps, readPath } from '../json/path.js';
import { type JsonMap, isMap } from '../json/value.js';
import { isBlank } from './blanks.js';

/** What a person changed in a text. */
export interface TextChanges {
  readonly allowed: readonly Edit[];
  readonly refused: readonly Edit[];
  /** Not allowed, but with no content to report. */
  readonly blank: readonly Edit[];
}

/** The differences between two texts, split by whether they can be edited. */
export function changesInText(
  draft: Draft,
  hidden: readonly Path[],
  shown: JsonMap,
  typed: JsonMap,
): TextChanges {
  const unseen = hidden.filter((path) => readPath(draft.value, path) !== undefined);
  const edited = new Set(draft.edits.map(editKey));
  // An edit whose field has become read-only can still be taken back.
  const takesBack = (change: Edit): boolean =>
    edited.has(editKey(change)) && equal(change.value, readPath(draft.server, change.path));
  const isAllowed = (change: Edit): boolean =>
    (!whyReadOnly(draft, change.path) || takesBack(change)) &&
    !unseen.some((path) => overlaps(path, change.path));
  // A map that cannot be removed whole, as the annotations cannot, may still lose each of its keys.
  const split = (change: Edit): Edit[] => {
    if (isAllowed(change) || change.value !== undefined || !isMap(change.base)) return [change];
    const parts = editsBetween(draft, change.path, change.base, {}).flatMap(split);
    return parts.some(isAllowed) ? parts : [change];
  };
  const changes = editsBetween(draft, [], shown, typed).flatMap(split);
  const others = changes.filter((change) => !isAllowed(change));
  return {
    allowed: changes.filter(isAllowed),
    refused: others.filter((change) => !isBlank(change)),
    blank: others.filter(isBlank),
  };
}
