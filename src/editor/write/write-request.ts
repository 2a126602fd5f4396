import { KrmError } from '../../api/error.js';
import type { TransportRequest } from '../../api/http/transport.js';
import { withQuery } from '../../api/kubernetes/urls.js';
import type { Draft } from '../../draft/edit.js';
import { patchOf } from '../../draft/review.js';
import type { JsonMap } from '../../json/value.js';
import type { SourcePort } from '../../streams/source.js';
import { canGuardFields, guardedJsonPatch } from './field-guards.js';
import type { Settings } from '../options.js';

/** The conditional PATCH that saves a draft. Throws `UNSAFE_INTEGER` rather than round a number. */
export function patchRequest(draft: Draft, port: SourcePort, settings: Settings): TransportRequest {
  const url = withQuery(port.objectURL(draft.server.metadata), { fieldManager: settings.fieldManager });
  if (settings.precondition === 'fields' && canGuardFields(draft)) {
    return writeRequest('PATCH', url, guardedJsonPatch(draft), 'application/json-patch+json');
  }
  const { uid, resourceVersion } = draft.server.metadata;
  const patch = patchOf(draft);
  if (port.protocol === 'projected') return writeRequest('PATCH', url, { uid, resourceVersion, patch });
  const metadata = { ...(patch?.metadata as JsonMap | undefined), uid, resourceVersion };
  return writeRequest('PATCH', url, { ...patch, metadata }, 'application/merge-patch+json');
}

/** A request with a JSON body. */
export function writeRequest(
  method: TransportRequest['method'],
  url: string,
  body: unknown,
  contentType = 'application/json',
): TransportRequest {
  const headers = { accept: 'application/json', 'content-type': contentType };
  return { kind: 'write', method, url, headers, body: encode(body) };
}

/** A JSON Patch test compares strings as Go writes them, so the characters that Go escapes are escaped. */
function encode(body: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(body, refuseRounded).replace(/[<>&\u2028\u2029]/g, escape);
}

/** Kubernetes holds integers up to 2^63 exactly. Above 2^53, parsing has already lost their last digits. */
function refuseRounded(_key: string, value: unknown): unknown {
  if (typeof value !== 'number' || Math.abs(value) < 2 ** 53 || Math.abs(value) > 2 ** 63) return value;
  throw new KrmError(
    'UNSAFE_INTEGER',
    'Not sent: the write holds an integer above 2^53, which would be rounded.',
  );
}
