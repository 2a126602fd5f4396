import { byteString, fromByteString, utf8Bytes } from '../api/bytes.js';
import { KrmError } from '../api/error.js';
import type { KrmObject } from '../api/kubernetes/object.js';
import { revertField, setField } from '../draft/actions.js';
import { cannotSet } from '../draft/input.js';
import { isSecret } from '../draft/string-data.js';
import { overlaps } from '../json/path.js';
import { isMap, member } from '../json/value.js';
import { type Editor, sessionOf } from './editor.js';

/** One value of a Secret. */
export type SecretValue =
  | { readonly type: 'text'; readonly text: string }
  /** Bytes that are not UTF-8, or that hold a NUL. An input would damage them. */
  | { readonly type: 'binary'; readonly bytes: Uint8Array }
  /** Not base64. Only a draft can hold this, and the server would refuse it. */
  | { readonly type: 'invalid' };

/** The value of one key of a Secret or its draft, or `undefined` where the key is absent or redacted. */
export function secretValue(secret: object, key: string): SecretValue | undefined {
  checkSecret(secret);
  // As on the server, stringData wins.
  const typed = member(member(secret, 'stringData'), key);
  if (typeof typed === 'string') return { type: 'text', text: typed };
  const data = member(secret, 'data');
  // Go writes a value of no bytes as "" or as null.
  return member(data, key) === undefined ? undefined : decode(member(data, key) ?? '');
}

/** Every value of a Secret or its draft, by key. */
export function secretValues(secret: object): ReadonlyMap<string, SecretValue> {
  checkSecret(secret);
  const keys = ['data', 'stringData'].flatMap((field) => {
    const values = member(secret, field);
    return isMap(values) ? Object.keys(values) : [];
  });
  return new Map(keys.map((key) => [key, secretValue(secret, key) ?? { type: 'invalid' }]));
}

/** Sets one key of a Secret's `data` to text, as UTF-8, or to bytes. The other keys are not touched. */
export function setSecretValue<T>(editor: Editor<T>, key: string, value: string | Uint8Array): void {
  const session = sessionOf(editor);
  checkSecret(session.machine.draft.server);
  if (typeof key !== 'string') throw new KrmError('INVALID_ARGUMENT', "A Secret's key must be text.");
  const encoded = encode(key, value);
  const asText = ['stringData', key];
  session.edit((draft, submitted) => {
    // Only typing in the same field is held against a write that is under way.
    const typed = submitted.some(({ path }) => overlaps(path, asText)) ? decode(encoded) : undefined;
    if (typed?.type === 'text') return setField(draft, submitted, asText, typed.text);
    // This would be no edit of `data`, and `stringData` cannot carry it, so the write would silently win.
    if (typed && member(draft.server.data, key) === encoded) {
      throw cannotSet(
        ['data', key],
        'its text in stringData is being saved. Set the old bytes after that save',
      );
    }
    return revertField(setField(draft, submitted, ['data', key], encoded), submitted, asText);
  });
}

function checkSecret(object: object | undefined): void {
  if (!isMap(object) || !isSecret(object as unknown as KrmObject)) {
    throw new KrmError('INVALID_ARGUMENT', 'Expected a Secret, with apiVersion "v1" and kind "Secret".');
  }
}

function decode(base64: unknown): SecretValue {
  const bytes = bytesOf(base64);
  if (!bytes) return { type: 'invalid' };
  if (bytes.includes(0)) return { type: 'binary', bytes };
  try {
    // A byte order mark is part of the value, and by default a decoder drops it.
    return { type: 'text', text: new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes) };
  } catch {
    return { type: 'binary', bytes };
  }
}

/** Reads base64 as the server does, which skips line breaks but needs the padding, unlike `atob`. */
function bytesOf(base64: unknown): Uint8Array | undefined {
  if (typeof base64 !== 'string') return undefined;
  const digits = base64.replace(/[\r\n]/g, '');
  if (digits.length % 4 !== 0 || /[^A-Za-z\d+/]/.test(digits.replace(/==?$/, ''))) return undefined;
  return fromByteString(atob(digits));
}

function encode(key: string, value: string | Uint8Array): string {
  if (typeof value === 'string') {
    if (!/\p{Cs}/u.test(value)) return btoa(utf8Bytes(value));
    throw cannotSet(['data', key], 'the text holds half of a surrogate pair, which UTF-8 cannot carry');
  }
  // Unlike instanceof, the tag also fits an array from another frame.
  if ((value as Uint8Array | undefined)?.[Symbol.toStringTag] !== 'Uint8Array') {
    throw cannotSet(['data', key], 'the value must be text or a Uint8Array');
  }
  return btoa(byteString(value));
}
