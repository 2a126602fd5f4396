import { utf8Bytes } from '../api/bytes.js';
import { textOfBase64 } from '../editor/base64.js';
import { type Path, readPath } from '../json/path.js';
import { type Field, type Json, type JsonMap, isMap, member } from '../json/value.js';

// Decoded values are shown under `stringData`, so that the text still means the same Secret to kubectl.

type Entries = (readonly [string, Json])[];

/** A Secret with its text values decoded, except those that the pane's `text` has as base64. */
export function decoded(secret: JsonMap, text?: JsonMap): JsonMap {
  const { data = {}, stringData = {} } = secret;
  if (!isMap(data) || !isMap(stringData)) return secret;
  const [encoded, texts]: [Entries, Entries] = [[], []];
  for (const [key, value] of Object.entries(data)) {
    const isPasted = has(text, 'data', key) && !has(text, 'stringData', key);
    const plain = member(stringData, key) ?? (isPasted ? undefined : textOf(value));
    if (plain === undefined) encoded.push([key, value]);
    else texts.push([key, plain]);
  }
  return withMaps(secret, encoded, [...texts, ...Object.entries(stringData)]);
}

/** The Secret that a decoded text stands for. A value that is as it was `shown` keeps its place and its base64. */
export function encoded(text: JsonMap, shown: JsonMap): JsonMap {
  const { data = {}, stringData = {} } = text;
  if (!isMap(data) || !isMap(stringData)) return text;
  const [values, texts]: [Entries, Entries] = [Object.entries(data), []];
  for (const [key, value] of Object.entries(stringData)) {
    const stored = member(shown.data, key);
    // The draft's own `stringData` stays, and so does what is no text, for the server to refuse.
    if (value === member(shown.stringData, key) || typeof value !== 'string' || /\p{Cs}/u.test(value)) {
      texts.push([key, value]);
      if (stored !== undefined && !has(text, 'data', key)) values.push([key, stored]);
    } else {
      const base64 = btoa(utf8Bytes(value));
      values.push([
        key,
        stored !== undefined && stored !== base64 && textOf(stored) === value ? stored : base64,
      ]);
    }
  }
  return withMaps(text, values, texts);
}

/** The path of a field in a text, where a Secret's key can stand under `stringData` in place of `data`. */
export function pathInText(text: JsonMap, path: Path): Path {
  if (path[0] !== 'data' || text.kind !== 'Secret') return path;
  const asText = ['stringData', ...path.slice(1)];
  const isThere =
    readPath(text, asText) !== undefined || (text.stringData !== undefined && text.data === undefined);
  return isThere && readPath(text, path) === undefined ? asText : path;
}

function has(text: JsonMap | undefined, map: string, key: string): boolean {
  return member(member(text, map), key) !== undefined;
}

/** As for `secretValue`, bytes that hold a NUL are no text. */
function textOf(base64: Field): string | undefined {
  const text = textOfBase64(base64);
  return text?.includes('\0') ? undefined : text;
}

/** A Secret with other entries in its two maps. One without any is left out, unless it was empty before. */
function withMaps(secret: JsonMap, data: Entries, stringData: Entries): JsonMap {
  const result: Record<string, Json> = { ...secret };
  for (const [name, entries] of Object.entries({ data, stringData })) {
    if (entries.length > 0) result[name] = Object.fromEntries(entries);
    else if (Object.keys(secret[name] ?? {}).length > 0) Reflect.deleteProperty(result, name);
  }
  return result;
}
