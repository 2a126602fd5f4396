import { throwError } from 'rxjs';
import type { EditPolicy } from '../draft/policy/policy.js';

/**
 * A policy is the application's code, and is asked in the middle of a store's event, which other editors wait for.
 * Where it throws, the field is read-only or the list has no keys, so nothing is lost or written. The error is
 * reported as RxJS reports any unhandled one.
 */
export function withoutThrows(policy: EditPolicy): EditPolicy {
  let reported: string | undefined;
  const attempt = <Answer>(ask: () => Answer): Answer | undefined => {
    try {
      return ask();
    } catch (error) {
      // One event asks about many fields.
      if (String(error) !== reported) throwError(() => error).subscribe();
      reported = String(error);
      return undefined;
    }
  };
  return {
    isEditable: (path) => attempt(() => policy.isEditable(path)) ?? false,
    listKeys: (path, object) => attempt(() => policy.listKeys?.(path, object)),
    mergeText: policy.mergeText && ((...given) => attempt(() => policy.mergeText?.(...given))),
  };
}
