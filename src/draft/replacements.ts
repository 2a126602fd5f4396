import type { KrmObject } from '../api/kubernetes/object.js';
import { equal } from '../json/equal.js';
import { overlay } from '../json/overlay.js';
import { type Path, readPath, startsWith } from '../json/path.js';
import type { Json } from '../json/value.js';
import type { Draft } from './draft.js';
import type { NewValue, Replacement } from './replacement.js';
import type { Submission } from './unsettled-write.js';

// What the person, the server and a write do to a draft's replacements.

/** A version of the server's object. */
export interface NextVersion extends Pick<Draft, 'server' | 'redacted'> {
  /** The stream that brought the version before has brought this one too, so their revisions can be compared. */
  readonly unbroken?: boolean;
}

/** True for a path that holds a replacement's key, in `data` or in `stringData`. */
export function isWithin({ key }: Replacement, path: Path): boolean {
  return ['data', 'stringData'].some((field) => startsWith([field, key], path));
}

/** The draft with only these of its replacements. It is the same draft if that is all of them. */
export function keepingReplacements(draft: Draft, keep: (replacement: Replacement) => boolean): Draft {
  const replacements = draft.replacements.filter(keep);
  return replacements.length === draft.replacements.length ? draft : { ...draft, replacements };
}

/** Takes the server's present version as seen, for some replacements. */
export function uncontested(draft: Draft, applies: (replacement: Replacement) => boolean): Draft {
  if (!draft.replacements.some((one) => one.contested && applies(one))) return draft;
  const replacements = draft.replacements.map((one) => (applies(one) ? { ...one, contested: false } : one));
  return { ...draft, replacements };
}

/** A draft's replacements at the server's next version. */
export function followedReplacements(draft: Draft, next: NextVersion): readonly Replacement[] {
  // One version has one value, whatever a new stream calls its revision.
  if (draft.server.metadata.resourceVersion === next.server.metadata.resourceVersion)
    return draft.replacements;
  return draft.replacements.flatMap((replacement) => {
    const { key, asked } = replacement;
    if (!hasKey(next, key)) {
      if (asked.value === undefined) return [];
      if (!hasKey(draft, key)) return replacement;
    }
    const rev = revOf(next, key);
    const follows = next.unbroken && rev !== undefined && rev === revOf(draft, key);
    return follows ? replacement : { ...replacement, contested: true };
  });
}

/** True when the server has this key, withheld or not. */
export function hasKey(version: NextVersion, key: string): boolean {
  return revOf(version, key) !== undefined || readPath(version.server, ['data', key]) !== undefined;
}

/** The revision of a key of `data`, or `undefined` if it is not withheld. */
export function revOf({ redacted }: NextVersion, key: string): number | undefined {
  return redacted.find(({ path }) => equal(path, ['data', key]))?.rev;
}

/** What a write sent for a replacement's key, if anything. */
export function sentFor({ replacements }: Submission, { key }: Replacement): NewValue | undefined {
  return replacements?.find((sent) => sent.key === key)?.asked;
}

/** An object with the new values in it. */
export function withNewValues(object: KrmObject, replacements: readonly Replacement[]): KrmObject {
  const values = replacements.map(({ asked }) => asked).filter(({ value }) => value !== undefined);
  return overlay(object as Json, values) as KrmObject;
}
