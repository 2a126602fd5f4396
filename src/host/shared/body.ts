import type { IncomingMessage } from 'node:http';
import type { Json } from '../../json/value.js';
import { invalidOption } from './option-checks.js';
import { refusal } from './refusal.js';
import { parseStrictJson } from './strict-json.js';

/** The API server's own limit for a request body. */
const MAX_BODY_BYTES = 3 * 2 ** 20;

/** A checked request body. `text` is what gets forwarded, since `value` rounds large integers. */
export interface JsonBody {
  readonly mediaType: string;
  readonly text: string;
  readonly value: Json;
}

/** Reads a body of one of these media types, within the size limit, as strict JSON. */
export async function readJsonBody(
  request: IncomingMessage,
  mediaTypes: readonly string[],
): Promise<JsonBody> {
  const { 'content-type': contentType = '', 'content-encoding': encoding = 'identity' } = request.headers;
  const mediaType = contentType.toLowerCase().replace(/\s*;\s*charset="?utf-8"?$/, '');
  if (!mediaTypes.includes(mediaType)) throw refusal(415, `Content-Type must be ${mediaTypes.join(' or ')}.`);
  if (encoding !== 'identity') throw refusal(415, 'The body must not be compressed.');
  const text = decodeUtf8(await readBytes(request));
  return { mediaType, text, value: parseStrictJson(text) };
}

/** Parses a body that is already in memory, under the same rules. */
export function parseBody(body: string | Uint8Array): Json {
  if (typeof body !== 'string' && !ArrayBuffer.isView(body)) {
    throw invalidOption('Pass the body as text or bytes. Parsing it hides duplicate keys.');
  }
  if (Buffer.byteLength(body) > MAX_BODY_BYTES) throw tooLarge();
  return parseStrictJson(typeof body === 'string' ? body : decodeUtf8(body));
}

function tooLarge(): Error {
  return refusal(413, 'The body is larger than 3 MiB.');
}

function readBytes(request: IncomingMessage): Promise<Buffer> {
  const cutShort = (): Error => refusal(400, 'The body was cut short.');
  return new Promise((resolve, reject) => {
    if (Number(request.headers['content-length']) > MAX_BODY_BYTES) throw tooLarge();
    if (request.readableDidRead || request.readableEnded) {
      throw refusal(500, 'The body was already read. Mount this handler before any body parser.');
    }
    if (request.destroyed) throw cutShort();
    const chunks: Buffer[] = [];
    let size = 0;
    const keep = (chunk: Buffer): void => {
      if ((size += chunk.length) <= MAX_BODY_BYTES) return void chunks.push(chunk);
      // The rest flows on unkept, so that a sender who is still writing gets to read the answer.
      request.off('data', keep);
      chunks.length = 0;
      reject(tooLarge());
    };
    request.on('data', keep);
    request.once('end', () => resolve(Buffer.concat(chunks)));
    request.once('close', () => reject(cutShort()));
  });
}

/** Decodes a body. A byte order mark is kept, and so refused by the parser, as Kubernetes refuses it. */
function decodeUtf8(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw refusal(400, 'The body is not valid UTF-8.');
  }
}
