import type { KrmError } from '../../api/error.js';
import { keyedPath } from '../../draft/draft.js';
import type { Draft } from '../../draft/edit.js';
import { patchOf, writtenPaths } from '../../draft/review.js';
import { explainRefusal } from '../write/refusal.js';
import type { Write } from '../write/write.js';

/** The write that saves a draft. */
export function writeOf(draft: Draft): Write {
  return {
    server: draft.server,
    value: draft.value,
    paths: writtenPaths(draft),
    patch: patchOf(draft) ?? {},
  };
}

/** `explainRefusal`, with list items named as the draft names them. */
export function explainForDraft(error: KrmError, sent: Draft): KrmError {
  return explainRefusal(error, sent, (path) => keyedPath(sent, path));
}
