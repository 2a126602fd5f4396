import type { Status } from '../../api/error.js';
import { decodingError, isDenial, isTooLargeToStore, unknownFields } from '../../api/kubernetes/refusals.js';

/**
 * For the refusals that a client can tell only by their wording, the API server's words with nothing quoted in
 * them. Without these, a webhook's 404 would pass for a deleted object. Unknown fields come from the caller's patch.
 */
export function fixedWords(said: Status | undefined): Pick<Status, 'message' | 'details'> {
  if (isDenial(said)) return { message: 'admission webhook denied the request' };
  if (isTooLargeToStore(said)) return { message: 'etcdserver: request is too large' };
  const unknown = unknownFields(decodingError(said) ?? '').map(
    (field) => `unknown field ${JSON.stringify(field)}`,
  );
  if (unknown.length === 0) return {};
  const message = `Invalid value: "": strict decoding error: ${unknown.join(', ')}`;
  return { details: { causes: [{ reason: 'FieldValueInvalid', field: 'patch', message }] } };
}
