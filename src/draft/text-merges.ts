import type { KrmObject } from '../api/kubernetes/object.js';
import { isOlder } from '../api/kubernetes/version.js';
import { overlay } from '../json/overlay.js';
import { type Path, readPath } from '../json/path.js';
import type { Field, Json } from '../json/value.js';
import type { Draft } from './draft.js';
import { type Sides, clashes } from './edits.js';

/**
 * A draft whose edited texts have taken in what the server's next object changes in them, where the policy can
 * merge that. A conflict is left to the person, since after a save its base may not be what they typed into.
 */
export function withTextsMerged(draft: Draft, server: KrmObject): Draft {
  if (!draft.policy.mergeText) return draft;
  const merges = draft.edits.flatMap((edit) => {
    const { path, base, mine } = edit;
    const theirs = readPath(server, path);
    if (theirs === base || clashes(edit) || mayLag(draft, server, path)) return [];
    // Say a line is being saved, and is typed back. Were its echo taken for a colleague's change, it would return.
    const mayBeEcho = draft.writes.some(({ from, sent }) => {
      const written = readPath(sent, path);
      const canLand = readPath(from, path) === base && written !== base;
      return canLand && mergedText(draft, path, { base, mine: written, theirs }) === undefined;
    });
    const text = mayBeEcho ? undefined : mergedText(draft, path, { base, mine, theirs });
    return text === undefined ? [] : [{ path, text, theirs }];
  });
  const withValues = (object: KrmObject, side: 'text' | 'theirs'): KrmObject =>
    overlay(
      object as Json,
      merges.map((merge) => ({ path: merge.path, value: merge[side] })),
    ) as KrmObject;
  return { ...draft, mine: withValues(draft.mine, 'text'), base: withValues(draft.base, 'theirs') };
}

/** Where versions have no order, an event from before a write can follow the read that showed it. */
function mayLag({ server, writes }: Draft, next: KrmObject, path: Path): boolean {
  const isNewer = isOlder(server.metadata.resourceVersion, next.metadata.resourceVersion);
  return (
    !isNewer &&
    writes.some(
      ({ status, from, sent }) => status === 'unknown' && readPath(from, path) !== readPath(sent, path),
    )
  );
}

/** One text with the changes of both sides, or `undefined` where the policy cannot make one. */
export function mergedText(
  { policy }: Draft,
  path: Path,
  { base, mine, theirs }: Sides,
  onClash?: 'yield',
): string | undefined {
  return isText(base) && isText(mine) && isText(theirs)
    ? policy.mergeText?.(path, { base, mine, theirs }, onClash)
    : undefined;
}

function isText(value: Field): value is string {
  return typeof value === 'string';
}
