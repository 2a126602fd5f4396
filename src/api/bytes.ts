/** Bytes as a string with one character for each, which is what `btoa` and HTTP headers take. */
export function byteString(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');
}

/** The bytes of a string that has one character for each. */
export function fromByteString(text: string): Uint8Array {
  return Uint8Array.from(text, (byte) => byte.charCodeAt(0));
}

/** The UTF-8 of a text, with one character for each byte. */
export function utf8Bytes(text: string): string {
  return /\P{ASCII}/u.test(text) ? byteString(new TextEncoder().encode(text)) : text;
}
