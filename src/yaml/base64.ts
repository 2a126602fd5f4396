import { fromByteString } from '../api/bytes.js';

// A byte order mark is part of the value, and by default a decoder drops it.
const decoder = /* @__PURE__ */ new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** The UTF-8 text in base64, if that is what it holds. Like Go, it skips line breaks and needs the padding. */
export function textOfBase64(base64: string): string | undefined {
  const digits = base64.replace(/[\r\n]/g, '');
  if (digits.length % 4 !== 0 || /\s/.test(digits)) return undefined;
  try {
    return decoder.decode(fromByteString(atob(digits)));
  } catch {
    return undefined;
  }
}
