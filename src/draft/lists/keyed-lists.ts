import { KrmError } from '../../api/error.js';
import type { EditPolicy, ListKeys } from '../policy/policy.js';

/**
 * Makes a policy merge lists by key. Where `listKeys` has no answer, the keys that the policy had still apply.
 *
 * - Edits, conflicts and causes name an item by its keys. An edit made by index stays on its item when another is
 *   inserted before it.
 * - A local reorder survives. It is a change at the list's path, and conflicts only with another reorder. An item
 *   that the server adds comes after all that precede it there.
 * - If somebody removes an item that has edits, there is a single conflict, whose `mine` is the item as edited.
 * - While keys are missing or repeated, on either side, the list is one value again. Once they are mended it is
 *   merged by key, and takes in what the server changed meanwhile.
 *
 * @example
 * ```ts
 * import { defaultPolicy, withKeyedLists } from 'krm-rx';
 *
 * const policy = withKeyedLists(defaultPolicy, (path) => (path.at(-1) === 'routes' ? ['host'] : undefined));
 * ```
 */
export function withKeyedLists(policy: EditPolicy, listKeys: ListKeys): EditPolicy {
  if (typeof listKeys !== 'function') {
    throw new KrmError(
      'INVALID_ARGUMENT',
      "Expected a function from a list's path to its keys, such as ['name'].",
    );
  }
  return {
    isEditable: (path) => policy.isEditable(path),
    listKeys: (path, object) => listKeys(path, object) ?? policy.listKeys?.(path, object),
    mergeText: policy.mergeText,
  };
}
