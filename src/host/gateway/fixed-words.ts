import type { Status } from '../../api/error.js';
import { decodingError, isDenial, isTooLargeToStore, unknownFields } from '../../api/kubernetes/refusals.js';

/**
 * A client can tell some refusals only by their wording: a webhook's 404 would otherwise pass for a deleted object.
 * For those, this gives the API server's words with nothing quoted in them. The names of unknown fields are safe to
 * pass, since they come from the caller's own patch.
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
