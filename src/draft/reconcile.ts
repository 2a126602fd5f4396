import type { KrmObject } from '../api/kubernetes/object.js';
import { equal } from '../json/equal.js';
import { type Path, readPath, startsWith, upToList } from '../json/path.js';
import { deepFreeze } from '../json/share.js';
import { type Field, isMap } from '../json/value.js';
import { editsBetween, partsOf } from './diff.js';
import { editsFor, withEdits } from './draft.js';
import { type Draft, type Edit, agree, editKey, isChange, related, theirs } from './edit.js';
import { basesOf, groupBy, overlay } from './overlay.js';
import { isStringData, storedValue } from './string-data.js';

/**
 * Carries a draft's edits over to the server's next object. Untouched fields follow the server, edits that it
 * has reached are dropped, and the others keep their base, which is what shows a conflict. `submitted` holds
 * the edits of the writes that are not settled yet, and `ended` may add those of writes that just ceased to be.
 */
export function reconcile(
  draft: Draft,
  submitted: readonly Edit[],
  { server, redacted }: Pick<Draft, 'server' | 'redacted'> = draft,
  ended = submitted,
): Draft {
  const next = { ...draft, server, redacted };
  const sent = new Map<string, readonly Edit[]>(groupBy(submitted, editKey));

  const carried = anchor(draft, next).flatMap((edit): Edit[] => {
    const exact = sent.get(editKey(edit));
    if (!hasReached(server, edit)) return exact ? [edit] : split(next, edit, ended);
    const writes = exact ?? submitted;
    // The server agrees for now, but a write of another value, here or further in, may still land.
    const contested = writes.some(
      (write) =>
        related(write, edit) &&
        startsWith(write.path, edit.path) &&
        !agree(write, write.value, readPath(draft.value, write.path)),
    );
    if (!contested) return [];
    sent.set(editKey(edit), writes);
    return [{ ...edit, base: theirs(server, edit.path) }];
  });

  const edits = groupBy(carried, ({ path }) => upToList(path)).flatMap(([region, earlier]) => {
    // Submitted edits keep their shape until the write is settled, so that its echo can be matched to them.
    if (earlier.some((edit) => sent.has(editKey(edit)))) return anchor({ ...draft, edits: earlier }, next);
    return editsFor(next, region, overlay(readPath(server, region), earlier, region.length), earlier);
  });
  return withEdits(next, edits);
}

function hasReached(server: KrmObject, edit: Edit): boolean {
  if (!isStringData(server, edit.path) || edit.value === undefined) return !isChange(server, edit);
  // Typing the stored text is still an edit, or the input that shows it would be emptied.
  const stored = theirs(server, edit.path);
  return stored !== edit.base && equal(stored, storedValue(server, edit.path, edit.value));
}

/** Splits the edit of a whole map, item or list into its parts, once the server has those parts as well. */
function split(draft: Draft, edit: Edit, ended: readonly Edit[]): Edit[] {
  const { path, base, value } = edit;
  const current = readPath(draft.server, path);
  if (edit.order || current === undefined || !partsOf(draft, path, current, value)) return [edit];
  const from = (start: Field): Edit[] => editsBetween(draft, path, start ?? (isMap(value) ? {} : []), value);
  const parts = from(base);
  // What was submitted and then typed back does not differ from the base, but it may from the server.
  const inside = ended.filter((sent) => startsWith(sent.path, path));
  for (const part of inside.flatMap((sent) => from(overlay(base, [sent], path.length)))) {
    if (!parts.some((other) => related(other, part))) parts.push({ ...part, base: part.value });
  }
  return parts;
}

/** Joins edits that have lost their footing on the next server object into one edit of the nearest whole. */
function anchor(draft: Draft, next: Draft): readonly Edit[] {
  return groupBy(draft.edits, (edit) => lostFooting(next, edit) ?? null).flatMap(([path, edits]) => {
    if (!path) return edits;
    const base = deepFreeze(overlay(readPath(draft.server, path), basesOf(edits), path.length));
    return { path, base, value: readPath(draft.value, path) };
  });
}

/** The place on an edit's path where the server now has no item, no usable keys or another type. */
export function lostFooting({ policy, server }: Draft, edit: Edit): Path | undefined {
  if (policy.lists) return policy.lists.lostFooting(server, edit);
  // Without keyed lists, every edit lies in maps alone.
  return edit.path
    .map((_, depth) => edit.path.slice(0, depth))
    .find((above) => !isMap(readPath(server, above) ?? {}));
}
