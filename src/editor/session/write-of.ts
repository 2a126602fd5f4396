import type { KrmError } from '../../api/error.js';
import type { Draft } from '../../draft/draft.js';
import { keyedPath } from '../../draft/lists/keyed-paths.js';
import { fieldsOf, reviewOf } from '../../draft/review.js';
import { asStored } from '../../draft/string-data.js';
import type { Submission } from '../../draft/unsettled-write.js';
import { explainRefusal } from '../write/refusal.js';
import type { Write } from '../write/write.js';

/** What saving a draft submits. */
export function submissionOf({ server, mine, edits }: Draft, id: number): Submission {
  return { id, from: server, sent: mine, expected: asStored(mine), edits };
}

/** A submission of a draft's, as the code that sends writes takes it. */
export function requestOf(draft: Draft, { from, sent, edits }: Submission): Write {
  const { readOnly, patch } = reviewOf({ ...draft, server: from, mine: sent, edits });
  const paths = fieldsOf(edits.filter((edit) => !readOnly.has(edit)));
  return { server: from, value: sent, paths, patch: patch ?? {} };
}

/** `explainRefusal`, with list items named as the draft names them. */
export function explainForDraft(error: KrmError, sent: Draft): KrmError {
  return explainRefusal(error, { server: sent.server, value: sent.mine }, (path) => keyedPath(sent, path));
}
