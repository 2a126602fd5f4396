import { byteString, utf8Bytes } from '../api/bytes.js';
import { KrmError } from '../api/error.js';
import type { KrmObject } from '../api/kubernetes/object.js';
import { revertField, setField } from '../draft/actions.js';
import type { Draft } from '../draft/draft.js';
import { cannotSet } from '../draft/input.js';
import { marked } from '../draft/place-values.js';
import { rebase } from '../draft/rebase.js';
import { isSecret } from '../draft/string-data.js';
import { isMap, member } from '../json/value.js';
import { bytesOfBase64, textOfBytes } from './base64.js';
import { type Editor, sessionOf } from './editor.js';

/** One value of a Secret. */
export type SecretValue =
  /** UTF-8 without a NUL. Line endings and a byte order mark are kept. */
  | { readonly type: 'text'; readonly text: string }
  /** Bytes that are not UTF-8, or that hold a NUL. An input would damage them. */
  | { readonly type: 'binary'; readonly bytes: Uint8Array }
  /** Not base64. Only a draft can hold this, and the server would refuse it. */
  | { readonly type: 'invalid' };

/**
 * The value of one key of a Secret or its draft, or `undefined` where the key is absent or redacted.
 *
 * @example
 * ```ts
 * import { type Editor, secretValue } from 'krm-rx';
 *
 * declare const editor: Editor;
 *
 * const value = secretValue(editor.state.draft, 'username');
 * const shown = value?.type === 'text' ? value.text : '';
 * ```
 */
export function secretValue(secret: object, key: string): SecretValue | undefined {
  checkSecret(secret);
  // As on the server, stringData wins.
  const typed = member(member(secret, 'stringData'), key);
  if (typeof typed === 'string') return { type: 'text', text: typed };
  const data = member(secret, 'data');
  // Go writes a value of no bytes as "" or as null.
  return member(data, key) === undefined ? undefined : decode(member(data, key) ?? '');
}

/**
 * Every value of a Secret or its draft, by key.
 *
 * @example
 * ```ts
 * import { type Editor, secretValues } from 'krm-rx';
 *
 * declare const editor: Editor;
 *
 * for (const [key, { type }] of secretValues(editor.state.draft)) console.log(`${key} is ${type}`);
 * ```
 */
export function secretValues(secret: object): ReadonlyMap<string, SecretValue> {
  checkSecret(secret);
  const keys = ['data', 'stringData'].flatMap((field) => {
    const values = member(secret, field);
    return isMap(values) ? Object.keys(values) : [];
  });
  return new Map(keys.map((key) => [key, secretValue(secret, key) ?? { type: 'invalid' }]));
}

/**
 * Sets one key of a Secret's `data` to text, as UTF-8, or to bytes, in place of any edit of it in `stringData`. Only
 * that key enters the patch.
 *
 * @example
 * ```ts
 * import { type Editor, setSecretValue } from 'krm-rx';
 *
 * declare const editor: Editor;
 * declare const file: File;
 *
 * setSecretValue(editor, 'password', 'correct horse');
 * setSecretValue(editor, 'keystore', new Uint8Array(await file.arrayBuffer()));
 * ```
 */
export function setSecretValue<T>(editor: Editor<T>, key: string, value: string | Uint8Array): void {
  const session = sessionOf(editor);
  checkSecret(session.draft.server);
  if (typeof key !== 'string') throw new KrmError('INVALID_ARGUMENT', "A Secret's key must be text.");
  const encoded = encode(key, value);
  const path = ['data', key];
  // The mark holds the value against a save of this key's text, even if it is the one that the server has now.
  const apply = (draft: Draft): Draft =>
    rebase(marked(revertField(setField(draft, path, encoded), ['stringData', key]), [{ path }]), path);
  session.edit({ apply, reverts: ['stringData', key] });
}

function checkSecret(object: object | undefined): void {
  if (!isMap(object) || !isSecret(object as unknown as KrmObject)) {
    throw new KrmError('INVALID_ARGUMENT', 'Expected a Secret, with apiVersion "v1" and kind "Secret".');
  }
}

function decode(base64: unknown): SecretValue {
  const bytes = bytesOfBase64(base64);
  if (!bytes) return { type: 'invalid' };
  const text = bytes.includes(0) ? undefined : textOfBytes(bytes);
  return text === undefined ? { type: 'binary', bytes } : { type: 'text', text };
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
