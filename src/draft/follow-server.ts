import type { KrmObject } from '../api/kubernetes/object.js';
import { equal } from '../json/equal.js';
import { overlay } from '../json/overlay.js';
import { readPath } from '../json/path.js';
import { type Json, isList } from '../json/value.js';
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
  // Text in stringData is reached only when data changes to it. Were typing the stored text no edit, the input
  // that shows it would be emptied.
  const changed = treeOf(next.edits.filter(clashes));
  // A write that removes all of data, but for the keys of its texts, shows in what it removes.
  const isInRemoval = ({ path, mine }: Edit): boolean =>
    covers(changed, { path: storedPath(server, path) }) &&
    next.writes.some(({ sent }) => readPath(sent, path) === mine);
  const reached = next.edits.filter(
    (edit) =>
      isStringData(server, edit.path) &&
      (clashes(edit) || isInRemoval(edit)) &&
      equal(edit.theirs, storedValue(server, edit.path, edit.mine)),
  );
  return handedOver(next, reached);
}

/** The person has seen an order that they sent themselves, even if they have removed one of its items since. */
function withOwnMoves(draft: Draft, server: KrmObject): Draft {
  const arrived = draft.writes
    .flatMap(({ edits }) => edits.filter(({ order }) => order))
    .filter((edit) => {
      const [base, mine, theirs] = [draft.base, draft.mine, server].map((root) => readPath(root, edit.path));
      return isList(base) && isList(mine) && agree(edit, edit.mine, theirs) && agree(edit, mine, theirs);
    });
  return { ...draft, base: overlay(draft.base as Json, arrived.map(placementOf)) as KrmObject };
}
