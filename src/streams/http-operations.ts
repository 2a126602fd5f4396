import { type Observable, concat, defer, filter, map, of, tap } from 'rxjs';
import { fromByteString } from '../api/bytes.js';
import { KrmError } from '../api/error.js';
import { type Http, getRequest } from '../api/http/http.js';
import { jsonBody, tryParse } from '../api/http/response.js';
import type { ResponseHead, TransportRequest } from '../api/http/transport.js';
import { isWritable, metadataText } from '../api/kubernetes/object.js';
import type { ConditionalPatch, WriteReceipt } from './writes.js';

/** Reads the JSON at a URL. */
export function httpRead(http: Http, url: string): Observable<unknown> {
  return http(getRequest('read', url)).pipe(jsonBody);
}

/** Throws for a patch with which Kubernetes would overwrite blindly, or lose a null. */
export function refuseUnsafe({ object, nullRefusal }: ConditionalPatch): void {
  if (!isWritable(object)) {
    throw new KrmError(
      'READ_ONLY',
      'Not sent: the server gives this object no UID or version for a write to require.',
    );
  }
  if (nullRefusal) throw nullRefusal;
}

/** A request with a JSON body. */
export function writeRequest(
  method: TransportRequest['method'],
  url: string,
  body: unknown,
  contentType = 'application/json',
): TransportRequest {
  const headers = { accept: 'application/json', 'content-type': contentType };
  return { kind: 'write', method, url, headers, body: encodeBody(body) };
}

/** Sends a write. It gives a receipt for the status at once, since the body may never arrive, and one for the body. */
export function httpWrite(
  http: Http,
  request: TransportRequest,
  stillWanted?: () => boolean,
): Observable<WriteReceipt> {
  return defer(() => {
    let receipt: WriteReceipt = { warnings: [] };
    let text = '';
    const accepted$ = http(request, stillWanted).pipe(
      tap((event) => (typeof event === 'string' ? (text += event) : (receipt = receiptOf(event)))),
      filter((event) => typeof event !== 'string'),
      map(() => receipt),
    );
    const whole$ = defer(() => of(withBody(receipt, tryParse(text.trim()))));
    return concat(accepted$, whole$);
  });
}

function receiptOf({ headers }: ResponseHead): WriteReceipt {
  return { warnings: warningsIn(headers.warning ?? ''), version: headers['x-krm-resource-version'] };
}

function withBody({ warnings, version = '' }: WriteReceipt, body: unknown): WriteReceipt {
  return { warnings, version: version || metadataText(body, 'resourceVersion'), body };
}

/** Several Warning headers arrive joined by commas, each as `299 - "text"`. */
function warningsIn(header: string): string[] {
  // A header is bytes, so its UTF-8 arrives as one character for each.
  const found = new TextDecoder().decode(fromByteString(header)).matchAll(/\d{3} \S+ "((?:[^"\\]|\\.)*)"/g);
  return Array.from(found, ([, text = '']) => text.replace(/\\(.)/g, '$1'));
}

/** A JSON Patch test compares strings as Go writes them, so the characters that Go escapes are escaped. */
export function encodeBody(body: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(body).replace(/[<>&\u2028\u2029]/g, escape);
}
