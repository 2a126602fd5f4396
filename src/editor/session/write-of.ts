import type { KrmError } from '../../api/error.js';
import type { Draft } from '../../draft/draft.js';
import { keyedPath } from '../../draft/lists/keyed-paths.js';
import { withNewValues } from '../../draft/replacements.js';
import { fieldsOf, reviewOf, withReplacements } from '../../draft/review.js';
import { asStored } from '../../draft/string-data.js';
import type { Submission } from '../../draft/unsettled-write.js';
import { explainRefusal } from '../write/refusal.js';
import type { Write } from '../write/write.js';

/** What saving a draft submits. */
export function submissionOf({ server, mine, edits, typed, replacements }: Draft, id: number): Submission {
  return { id, from: server, sent: mine, expected: asStored(mine), edits, typed, replacements };
}

/** A submission of a draft's, as the code that sends writes takes it. */
export function requestOf(draft: Draft, { from, sent, edits, replacements = [] }: Submission): Write {
  const submitted = { ...draft, server: from, mine: sent, edits, replacements };
  const review = reviewOf(submitted);
  const paths = fieldsOf([
    ...edits.filter((edit) => !review.readOnly.has(edit)),
    ...replacements.map(({ asked }) => asked),
  ]);
  const { patch } = withReplacements(review, submitted);
  return { server: from, value: withNewValues(sent, replacements), paths, patch: patch ?? {} };
}

/** `explainRefusal`, with list items named as the draft names them. */
export function explainForDraft(error: KrmError, sent: Draft): KrmError {
  const value = withNewValues(sent.mine, sent.replacements);
  return explainRefusal(error, { server: sent.server, value }, (path) => keyedPath(sent, path));
}
