import { tryParse } from '../../api/http/response.js';
import { type Json, isList, isMap } from '../../json/value.js';

/** Where a key stands in a text, with its quotes. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/**
 * Parses JSON, or gives `undefined`. In Node 24.16, `JSON.parse` can take a key with an escape for one that it met
 * earlier: after `{"a":1,"\\":1}` it reads the `"\n"` of `{"a":1,"\n":1}` as a backslash. A validator would then
 * judge another field than Kubernetes writes. So each such key is parsed alone, and a plain stand-in holds its place.
 */
export function parseWithExactKeys(text: string, escaped: readonly Span[]): Json | undefined {
  if (escaped.length === 0) return tryParse(text) as Json | undefined;

  const unguessable = crypto.randomUUID();
  const keys = new Map<string, string>();
  let [plain, copied] = ['', 0];
  for (const { start, end } of escaped) {
    const key = tryParse(text.slice(start, end));
    if (typeof key !== 'string') return undefined;
    const standIn = `${unguessable}${keys.size}`;
    keys.set(standIn, key);
    plain += `${text.slice(copied, start)}"${standIn}"`;
    copied = end;
  }

  const restored = (value: Json): Json => {
    if (isList(value)) return value.map(restored);
    if (!isMap(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, member]) => [keys.get(key) ?? key, restored(member)]),
    );
  };
  const value = tryParse(plain + text.slice(copied)) as Json | undefined;
  return value === undefined ? undefined : restored(value);
}
