import { KrmError } from '../../api/error.js';
import { type Path, formatPath } from '../../json/path.js';
import { type Json, type JsonMap, isList, isMap, isNode, member } from '../../json/value.js';
import { encodeBody } from '../../streams/http-operations.js';
import type { ConditionalPatch, PatchOperation } from '../../streams/writes.js';
import { canGuardFields, guardedJsonPatch } from './field-guards.js';
import { nullIn, nullsMatterIn, withNullsOf } from './nulls.js';
import type { Write } from './write.js';

// The API server's limits. A guarded patch holds each field twice, so it reaches them first.
const MAX_OPERATIONS = 10_000;
const MAX_BODY_BYTES = 3 * 2 ** 20;

/**
 * The patch that makes a write. Where its fields cannot be guarded it requires the version, which is stricter.
 * Throws `UNSAFE_INTEGER` rather than round a number.
 */
export function conditionalPatch(write: Write, precondition: 'version' | 'fields'): ConditionalPatch {
  const { server: object } = write;
  const keepNulls = nullsMatterIn(object);
  const patch = keepNulls ? (withNullsInLists(object as Json, write.patch) as JsonMap) : write.patch;
  refuseRounded(patch);
  if (precondition === 'fields' && canGuardFields(write)) {
    const guarded = guardedJsonPatch(write, keepNulls ? withNullsOf : (_stored, written) => written);
    if (canSend(guarded)) return { object, patch, guarded };
  }
  const dropped = keepNulls ? nullInLists(patch) : undefined;
  return { object, patch, ...(dropped && { nullRefusal: nullRefusal(dropped, precondition) }) };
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

function canSend(guarded: readonly PatchOperation[]): boolean {
  // A test for a rounded integer could never pass.
  if (guarded.length > MAX_OPERATIONS || holdsRounded(guarded)) return false;
  return new TextEncoder().encode(encodeBody(guarded)).length <= MAX_BODY_BYTES;
}

/** Outside its lists, a null in a merge patch removes a field, and a field that it leaves out keeps its null. */
function withNullsInLists(stored: Json | undefined, patch: Json): Json {
  if (!isMap(patch)) return withNullsOf(stored, patch);
  return Object.fromEntries(
    Object.entries(patch).map(([key, part]) => [key, withNullsInLists(member(stored, key), part)]),
  );
}

function nullInLists(patch: Json): Path | undefined {
  if (isList(patch)) return nullIn(patch);
  for (const [key, part] of Object.entries(isMap(patch) ? patch : {})) {
    const rest = nullInLists(part);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

function nullRefusal(path: Path, precondition: 'version' | 'fields'): KrmError {
  const field = formatPath(path);
  const wayOut =
    precondition === 'fields'
      ? 'This write cannot be sent as a JSON Patch, so save fewer edits at once, or use kubectl replace.'
      : "Save through a native source with precondition 'fields', which keeps it.";
  const message = `Not sent: the server would drop the null at ${field} from a merge patch. ${wayOut}`;
  return new KrmError('INVALID', message, { causes: [{ path, field, message: 'This null would be lost' }] });
}
