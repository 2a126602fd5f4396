import { KrmError } from '../api/error.js';
import { equal } from '../json/equal.js';
import { type Path, formatPath } from '../json/path.js';
import { revertField } from './actions.js';
import type { Draft } from './draft.js';
import { cannotSet, checkPath } from './input.js';
import { whyReadOnly } from './policy/protection.js';
import { hasKey, revOf } from './replacements.js';
import { isSecret, storedPath } from './string-data.js';

/** Replaces a withheld key of a Secret, or removes it for `null`. Misuse throws, and never quotes the value. */
export function replaceRedacted(draft: Draft, given: Path, input: unknown): Draft {
  checkPath(given);
  const [field, key, ...below] = storedPath(draft.server, given);
  const earlier = draft.replacements.find((replacement) => replacement.key === key);
  const isKey = isSecret(draft.server) && field === 'data' && typeof key === 'string' && below.length === 0;
  if (!isKey || (!earlier && revOf(draft, key) === undefined)) {
    throw cannotSet(given, 'it is not a withheld key of a Secret, so use set()');
  }
  // The server would store U+FFFD for half of a surrogate pair, and nobody could see that it had.
  if (input !== null && (typeof input !== 'string' || /\p{Cs}/u.test(input))) {
    throw cannotSet(given, 'the value must be well-formed text, or null');
  }
  // A null in stringData removes nothing.
  const path = Object.freeze(input === null ? ['data', key] : [...given]);
  const why = whyReadOnly({ ...draft, redacted: [], replacements: [] }, path);
  if (why) throw new KrmError('READ_ONLY', `${formatPath(path)} is read-only: ${why}.`);

  const value = input ?? undefined;
  if (earlier && earlier.asked.value === value && equal(earlier.asked.path, path)) return draft;
  // Somebody else may have added the key while the person was adding it too. This takes that edit's place.
  const next = revertField(revertField(draft, ['data', key]), ['stringData', key]);
  if (value === undefined && !hasKey(draft, key)) return next;
  const replacement = { key, asked: { path, value }, contested: earlier?.contested ?? false };
  const replacements = earlier
    ? draft.replacements.map((other) => (other === earlier ? replacement : other))
    : [...draft.replacements, replacement];
  return { ...next, replacements };
}
