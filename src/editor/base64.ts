import { fromByteString } from '../api/bytes.js';

/** True for what the API server takes as base64. It skips line breaks, and unlike `atob` it needs the padding. */
export function isBase64(value: unknown): value is string {
  if (typeof value !== 'string') return false;
  const digits = value.replace(/[\r\n]/g, '');
  return digits.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(digits);
}

/** The bytes that a value holds, if it is base64. */
export function bytesOfBase64(value: unknown): Uint8Array | undefined {
  return isBase64(value) ? fromByteString(atob(value)) : undefined;
}

/** The text that some bytes hold, if they are UTF-8. */
export function textOfBytes(bytes: Uint8Array): string | undefined {
  try {
    // A byte order mark is part of the value, and by default a decoder drops it.
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** The text that a value holds, if it is base64 of UTF-8. */
export function textOfBase64(value: unknown): string | undefined {
  const bytes = bytesOfBase64(value);
  return bytes && textOfBytes(bytes);
}
