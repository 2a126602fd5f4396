import type { Readable } from 'node:stream';
import type { Json } from '../../json/value.js';
import type { Exchange } from './exchange.js';
import { invalidOption } from './option-checks.js';
import { refusal } from './refusal.js';
import { parseStrictJson } from './strict-json.js';

/** The API server's own limit for a request body. */
const MAX_BODY_BYTES = 3 * 2 ** 20;

// A body this small holds no more memory than its socket does, so any number of them may be on their way.
const SMALL_BODY_BYTES = 64 * 1024;

// The API server allows a whole request as long.
const UPLOAD_MS = 60_000;

/** A checked request body. `text` is what gets forwarded, since `value` rounds large integers. */
export interface JsonBody {
  readonly mediaType: string;
  readonly text: string;
  readonly value: Json;
}

/**
 * Reads a body of one of these media types, within the limits of size and time, as strict JSON.
 *
 * @param beforeLarge Awaited once a body proves large. Reading stops meanwhile, and for good if it rejects.
 */
export async function readJsonBody(
  exchange: Exchange,
  mediaTypes: readonly string[],
  beforeLarge: () => Promise<unknown> = () => Promise.resolve(),
): Promise<JsonBody> {
  const mediaType = mediaTypeOf(exchange.header('content-type') ?? '');
  if (!mediaTypes.includes(mediaType)) throw refusal(415, `Content-Type must be ${mediaTypes.join(' or ')}.`);
  if ((exchange.header('content-encoding') ?? 'identity') !== 'identity') {
    throw refusal(415, 'The body must not be compressed.');
  }
  if (Number(exchange.header('content-length')) > MAX_BODY_BYTES) throw tooLarge();
  const body = exchange.body();
  if (!body) throw refusal(500, 'The body was already read. Mount this handler before any body parser.');
  const text = decodeUtf8(await readBytes(body, beforeLarge));
  return { mediaType, text, value: parseStrictJson(text) };
}

/** A Content-Type without its charset, if that is UTF-8. Any other parameter stays, and so matches no type. */
function mediaTypeOf(contentType: string): string {
  return contentType
    .toLowerCase()
    .replace(/;\s*charset="?utf-8"?$/, '')
    .trimEnd();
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

function readBytes(body: Readable, beforeLarge: () => Promise<unknown>): Promise<Buffer> {
  const cutShort = (): Error => refusal(400, 'The body was cut short.');
  return new Promise((resolve, reject) => {
    if (body.destroyed) throw cutShort();
    const chunks: Buffer[] = [];
    let size = 0;
    const stop = (): void => {
      clearTimeout(deadline);
      body.off('data', keep).off('end', finish).off('close', breakOff);
      chunks.length = 0;
    };
    const fail = (error: Error): void => {
      stop();
      reject(error);
    };
    const finish = (): void => {
      resolve(Buffer.concat(chunks));
      stop();
    };
    const breakOff = (): void => fail(cutShort());
    const keep = (chunk: Buffer): void => {
      const wasSmall = size <= SMALL_BODY_BYTES;
      size += chunk.length;
      chunks.push(chunk);
      if (size > MAX_BODY_BYTES) {
        body.pause();
        fail(tooLarge());
      } else if (wasSmall && size > SMALL_BODY_BYTES) {
        body.pause();
        beforeLarge().then(() => body.resume(), fail);
      }
    };
    const deadline = setTimeout(() => fail(refusal(408, 'The body did not arrive within 60 s.')), UPLOAD_MS);
    body.on('data', keep).on('end', finish).on('close', breakOff).on('error', breakOff);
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
