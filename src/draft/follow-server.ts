import { equal } from '../json/equal.js';
import type { Draft } from './draft.js';
import { clashes } from './edits.js';
import { handedOver } from './place-values.js';
import { rebase } from './rebase.js';
import { type NextVersion, followedReplacements } from './replacements.js';
import { isStringData, storedValue } from './string-data.js';
import { withTextsMerged } from './text-merges.js';

/** Carries a draft over to the server's next object. */
export function followServer(draft: Draft, version: NextVersion): Draft {
  const { server, redacted } = version;
  const next = rebase({
    ...withTextsMerged(draft, server),
    server,
    redacted,
    replacements: followedReplacements(draft, version),
  });
  // Text in stringData is reached only when data changes to it. Were typing the stored text no edit, the input
  // that shows it would be emptied.
  const reached = next.edits.filter(
    (edit) =>
      isStringData(server, edit.path) &&
      clashes(edit) &&
      equal(edit.theirs, storedValue(server, edit.path, edit.mine)),
  );
  return handedOver(next, reached);
}
