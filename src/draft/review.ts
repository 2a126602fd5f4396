import { groupBy } from '../json/group-by.js';
import { type MergePatch, mergePatchBetween } from '../json/merge-patch.js';
import { overlay } from '../json/overlay.js';
import { type Keys, type Path, readPath, upToList } from '../json/path.js';
import { deepFreeze } from '../json/share.js';
import type { Json } from '../json/value.js';
import type { Draft } from './draft.js';
import { type Edit, clashes } from './edits.js';
import { agree, isItem, touches, treeOf } from './place.js';
import { whyReadOnly } from './policy/protection.js';
import { type SettleRules, writtenPlaces } from './settle.js';
import { storedAt, storedPath } from './string-data.js';
import { type Submission, pendingWrite } from './unsettled-write.js';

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

/** A draft's edits as a person reviews them. */
export function changesOf({ edits }: Draft): Change[] {
  return edits.map(({ path, base, mine, theirs }) => {
    const kind = mine === undefined ? 'delete' : theirs === undefined ? 'add' : 'update';
    return { path, kind, base, value: mine };
  });
}

/** A draft's conflicts. A field that is being saved has none with what may be its own echo. */
export function conflictsOf(draft: Draft, lateTyping: SettleRules['lateTyping']): Conflict[] {
  const contested = draft.edits.filter((edit) => clashes(edit) || whyReadOnly(draft, edit.path));
  const write = contested.length > 0 ? pendingWrite(draft.writes) : undefined;
  const written = write && treeOf(writtenPlaces(write));
  const isWritten = (edit: Edit): boolean =>
    touches(written, edit) || touches(written, { ...edit, path: storedPath(draft.server, edit.path) });
  const isExcused = (edit: Edit): boolean =>
    write !== undefined && isWritten(edit) && (lateTyping === 'keep' || isAsSubmitted(edit, write));
  return contested
    .filter((edit) => !isExcused(edit))
    .map(({ path, base, mine, theirs }) => ({ path, base, mine, theirs }));
}

/** False for later typing, also where that gave the submitted value again. */
function isAsSubmitted(edit: Edit, { from, sent }: Submission): boolean {
  // An item that has vanished takes its base from the last version that had it.
  const sameBase = isItem(edit.path) || agree(edit, edit.base, storedAt(from, edit.path));
  return sameBase && agree(edit, edit.mine, readPath(sent, edit.path));
}

/** The fields that saving a draft writes. Each is a whole list or lies outside all lists. */
export function writtenPaths(draft: Draft): Keys[] {
  return groupBy(draft.edits, ({ path }) => upToList(path))
    .map(([path]) => path)
    .filter((path) => !whyReadOnly(draft, path));
}

/** The merge patch that turns the server's object into the draft, or `null` when there is nothing to write. */
export function patchOf(draft: Draft): MergePatch | null {
  const parts = writtenPaths(draft).map((path) => ({
    path,
    value: deepFreeze(mergePatchBetween(readPath(draft.server, path), readPath(draft.mine, path))),
  }));
  return (overlay(undefined, parts) ?? null) as MergePatch | null;
}
