import { KrmError } from '../api/error.js';
import { refuseNearMisses } from '../api/near-miss.js';
import { checkFunctions, checkNumbers } from '../api/options.js';
import type { EditPolicy } from '../draft/policy/policy.js';
import type { Path } from '../json/path.js';
import { mergeLines } from './merge-lines.js';

/** Options of `withTextMerge`. */
export interface TextMergeOptions {
  /** Which fields are merged by line. Default: every text. */
  readonly where?: ((path: Path) => boolean) | undefined;
  /** A text with more lines is one value. Default 10,000. */
  readonly maxLines?: number | undefined;
}

/**
 * Makes a policy merge texts by line, so that two people who edit different lines of a file both succeed. Line
 * endings and a missing final newline stay as they are. A merged text is as valid as after `git merge`: check it.
 *
 * It is more careful than git. A property test checks that what it merges, `git merge-file` merges too, with the
 * same result. These stay a conflict:
 *
 * - changes to the same or adjacent lines, even equal ones, or whose place repeated lines leave in doubt;
 * - a text of more than `maxLines`, or a side that removes and adds more than 500 lines in all;
 * - a text that is in conflict already, lies in a list without keys, or is a Secret's value.
 *
 * @example
 * ```ts
 * import { type LiveResourceStore, conditionalEditors, defaultPolicy } from 'krm-rx';
 * import { withTextMerge } from 'krm-rx/text-merge';
 *
 * declare const configMaps: LiveResourceStore;
 *
 * const editors = conditionalEditors(configMaps, { policy: withTextMerge(defaultPolicy) });
 * ```
 */
export function withTextMerge(policy: EditPolicy, options: TextMergeOptions = {}): EditPolicy {
  if (typeof (policy as Partial<EditPolicy> | undefined)?.isEditable !== 'function')
    throw new KrmError('INVALID_ARGUMENT', 'withTextMerge() takes an edit policy, such as defaultPolicy.');
  refuseNearMisses('the options of withTextMerge', options, { where: 'function', maxLines: 'number' });
  const { where = () => true, maxLines = 10_000 } = options;
  checkFunctions({ where });
  checkNumbers({ maxLines }, 1);
  return {
    isEditable: (path) => policy.isEditable(path),
    listKeys: (path, object) => policy.listKeys?.(path, object),
    mergeText: (path, texts, onClash) => (where(path) ? mergeLines(texts, maxLines, onClash) : undefined),
  };
}
