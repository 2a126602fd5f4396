import { KrmError } from '../../api/error.js';
import type { EditPolicy, ListKeys } from '../policy/policy.js';

/** Makes a policy merge lists by key. Where `listKeys` has no answer, the keys that the policy had still apply. */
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
