import { type MergePatch, mergePatchBetween } from '../json/merge-patch.js';
import { type Path, readPath, upToList } from '../json/path.js';
import type { Json } from '../json/value.js';
import { type Draft, type Edit, clashes, isChange, theirs } from './edit.js';
import { groupBy, overlay } from './overlay.js';
import { whyReadOnly } from './policy/protection.js';

/** One unsaved difference. For a reorder, `base` and `value` are the whole list. */
export interface Change {
  /** An item of a keyed list is named by its keys. Any other list is one value. */
  readonly path: Path;
  /** What saving it would do on the server. */
  readonly kind: 'add' | 'update' | 'delete';
  /** The server's value that it was made against. */
  readonly base: Json | undefined;
  /** The draft's value, which is `undefined` for a deletion. */
  readonly value: Json | undefined;
}

/** A field that the server has changed under an edit, or that has become read-only. */
export interface Conflict {
  /** The path of the change, which `revert` and `keepLocal` take. */
  readonly path: Path;
  /** The server's value that the edit was made against. */
  readonly base: Json | undefined;
  /** The draft's value. */
  readonly mine: Json | undefined;
  /** The server's value now. */
  readonly theirs: Json | undefined;
}

/** The edits that differ from the server. */
export function changedEdits({ server, edits }: Draft): Edit[] {
  return edits.filter((edit) => isChange(server, edit));
}

/** A draft's edits as a person reviews them. */
export function changesOf(draft: Draft): Change[] {
  return changedEdits(draft).map(({ path, base, value }) => {
    const kind = value === undefined ? 'delete' : theirs(draft.server, path) === undefined ? 'add' : 'update';
    return { path, kind, base, value };
  });
}

/** A draft's conflicts, apart from the edits that `excused` names. */
export function conflictsOf(draft: Draft, excused?: (edit: Edit) => boolean): Conflict[] {
  return changedEdits(draft)
    .filter((edit) => (clashes(draft.server, edit) || whyReadOnly(draft, edit.path)) && !excused?.(edit))
    .map(({ path, base, value }) => ({ path, base, mine: value, theirs: theirs(draft.server, path) }));
}

/** The fields that saving a draft writes. Each is a whole list or lies outside all lists. */
export function writtenPaths(draft: Draft): (readonly string[])[] {
  return groupBy(changedEdits(draft), ({ path }) => upToList(path))
    .map(([path]) => path)
    .filter((path) => !whyReadOnly(draft, path));
}

/** The merge patch that turns the server's object into the draft, or `null` when there is nothing to write. */
export function patchOf(draft: Draft): MergePatch | null {
  const parts = writtenPaths(draft).map((path) => ({
    path,
    value: mergePatchBetween(readPath(draft.server, path), readPath(draft.value, path)),
  }));
  return (overlay(undefined, parts) ?? null) as MergePatch | null;
}
