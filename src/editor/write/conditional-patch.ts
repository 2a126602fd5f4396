import { KrmError } from '../../api/error.js';
import { isNode } from '../../json/value.js';
import type { ConditionalPatch } from '../../streams/writes.js';
import { canGuardFields, guardedJsonPatch } from './field-guards.js';
import type { Write } from './write.js';

/** The patch that makes a write. Throws `UNSAFE_INTEGER` rather than round a number. */
export function conditionalPatch(write: Write, precondition: 'version' | 'fields'): ConditionalPatch {
  const { server: object, patch } = write;
  if (precondition === 'fields' && canGuardFields(write)) {
    const guarded = guardedJsonPatch(write);
    refuseRounded(guarded);
    return { object, patch, guarded };
  }
  refuseRounded(patch);
  return { object, patch };
}

/** Throws `UNSAFE_INTEGER` for a body that holds a rounded integer. */
export function refuseRounded(body: unknown): void {
  if (!holdsRounded(body)) return;
  throw new KrmError(
    'UNSAFE_INTEGER',
    'Not sent: the write holds an integer above 2^53, which would be rounded.',
  );
}

/** Kubernetes holds integers up to 2^63 exactly. Above 2^53, parsing has already lost their last digits. */
function holdsRounded(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) >= 2 ** 53 && Math.abs(value) <= 2 ** 63;
  return isNode(value) && Object.values(value).some(holdsRounded);
}
