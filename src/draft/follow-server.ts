import type { KrmObject } from '../api/kubernetes/object.js';
import { equal } from '../json/equal.js';
import { overlay } from '../json/overlay.js';
import { readPath } from '../json/path.js';
import { type Field, type Json, isList } from '../json/value.js';
import type { Draft } from './draft.js';
import { type Edit, clashes, placementOf } from './edits.js';
import { handedOver } from './place-values.js';
import { agree, covers, treeOf } from './place.js';
import { rebase } from './rebase.js';
import { type NextVersion, followedReplacements } from './replacements.js';
import { isStringData, storedPath, storedValue } from './string-data.js';
import { withTextsMerged } from './text-merges.js';

/** Carries a draft over to the server's next object. */
export function followServer(draft: Draft, version: NextVersion): Draft {
  const { server, redacted } = version;
  const next = rebase({
    ...withOwnMoves(withTextsMerged(draft, server), server),
    server,
    redacted,
    replacements: followedReplacements(draft, version),
  });
  return handedOver(next, reachedTexts(next));
}

/**
 * Text in stringData is reached only when data changes to it. Were typing the stored text no edit, the input that
 * shows it would be emptied.
 */
function reachedTexts({ server, edits, writes }: Draft): Edit[] {
  const texts = edits.filter(
    ({ path, mine, theirs }) => isStringData(server, path) && equal(theirs, storedValue(server, path, mine)),
  );
  const clashing = treeOf(texts.length > 0 ? edits.filter(clashes) : []);
  // Say a write removes data, and sends the text that one key has already. That key does not change, so only the
  // loss of the others shows that the write has landed.
  const isInRemoval = ({ path, mine }: Edit): boolean =>
    covers(clashing, { path: storedPath(server, path) }) &&
    writes.some(({ sent }) => readPath(sent, path) === mine);
  return texts.filter((edit) => clashes(edit) || isInRemoval(edit));
}

/** The person has seen an order that they sent themselves, even if they have removed one of its items since. */
function withOwnMoves(draft: Draft, server: KrmObject): Draft {
  const arrived = draft.writes
    .flatMap(({ edits }) => edits.filter(({ order }) => order))
    .filter((edit) => {
      const [base, mine, theirs] = [draft.base, draft.mine, server].map((root) => readPath(root, edit.path));
      return isList(base) && isList(mine) && agree(edit, edit.mine, theirs) && agree(edit, edit.mine, mine);
    });
  // One at a time, since two writes can have moved different items of a list.
  const base = arrived.reduce<Field>((root, edit) => overlay(root, [placementOf(edit)]), draft.base as Json);
  return { ...draft, base: base as KrmObject };
}
