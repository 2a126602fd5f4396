import type { KrmObject } from '../api/kubernetes/object.js';
import { equal } from '../json/equal.js';
import { type ItemKeys, isKeyed, isReordered } from '../json/keyed-list.js';
import { type Path, readPath, startsWith } from '../json/path.js';
import { type Field, isList, isMap } from '../json/value.js';
import type { Draft } from './draft.js';
import { editsBetween } from './edits.js';
import { listKeysAt } from './lists/keyed-paths.js';
import { isEmpty, partsOf } from './parts.js';
import type { Place } from './place.js';
import { asStored } from './string-data.js';
import { type UnsettledWrite, mayReplace } from './unsettled-write.js';
import { hidesAny, removesWithheld } from './withheld.js';

// Documents alone cannot tell typing from its absence. Say `blue` is being saved over `red`, and the draft says
// `red` again. If that was typed it must outlast the write, and if it was reverted it must not. So typing leaves
// a mark, and a marked place does not follow the server.

/** The places to mark when the draft's value at `path` is typed over, to become `after`. */
export function placesTyped(draft: Draft, path: Path, after: Field): Place[] {
  const before = readPath(draft.mine, path);
  return editsBetween(draft, path, before, after).flatMap((edit): Place[] => {
    if (edit.order) return [{ path: edit.path, order: edit.order }];
    if (isList(edit.base) && isList(edit.mine)) return inRetypedList(draft, edit.path, edit.mine);
    const inside = (value: Field): Place[] => placesInside(draft, edit.path, value);
    const replaced = [{ path: edit.path }, ...inside(edit.base)];
    if (edit.mine === undefined) return replaced;
    // A value that is put in whole also says that the server's other parts are not wanted.
    const values = [edit.mine, readPath(draft.server, edit.path)];
    return [...replaced, ...values.flatMap(inside), ...orderAround(edit.path)];
  });
}

/**
 * What a typed map or list says by its gaps. An empty one that the server lacks is wanted, and no leftover. And
 * one that takes the place of a removed one does without the parts that the server has gained meanwhile.
 */
export function gapsTyped(draft: Draft, path: Path, after: Field): Place[] {
  const wasRemoved = (part: Path): boolean => readPath(draft.mine, part.slice(0, -1)) === undefined;
  return editsBetween(draft, path, readPath(draft.server, path), after)
    .filter((edit) => (edit.mine === undefined ? wasRemoved(edit.path) : isEmpty(edit.mine)))
    .map((edit) => ({ path: edit.path }));
}

/** True while the server lacks what was typed at a mark, or a write may yet replace it. */
export function isNeeded(draft: Draft, mark: Place): boolean {
  const [mine, theirs] = [readPath(draft.mine, mark.path), readPath(draft.server, mark.path)];
  const isHeld = (): boolean =>
    draft.writes.some((write) => mayReplace(write, landingGround(draft, write, mark), mark, mine));
  if (mark.order) return isKeyed(mine, mark.order) && (isMoved(draft, mark.path, mark.order) || isHeld());
  // The parts of a map or keyed list have marks of their own.
  if (partsOf(draft, mark.path, theirs, mine)) return theirs === undefined && isEmpty(mine);
  return !equal(mine, theirs) || isHeld() || removesWithheld(draft, mark);
}

/** An item with edits stays in the draft if the server drops it, and a write that adds that item can then land. */
function landingGround({ server, edits }: Draft, write: UnsettledWrite, { path }: Place): KrmObject {
  if (write.status !== 'unknown' || write.landing !== 'unseen') return server;
  const { from } = write;
  const item = path.slice(0, path.findIndex((segment) => typeof segment === 'object') + 1);
  const mayAdd = readPath(from, item) === undefined && edits.some((edit) => startsWith(edit.path, item));
  return mayAdd ? from : server;
}

/** The marks whose values, as they would be stored, one of these writes may yet replace. */
export function marksHeldAgainst(draft: Draft, writes: readonly UnsettledWrite[]): Place[] {
  const wanted = asStored(draft.mine);
  const isHeld = (mark: Place): boolean =>
    writes.some((write) => mayReplace(write, draft.server, mark, readPath(wanted, mark.path)));
  return draft.typed.filter((mark) => isHeld(mark) && !hidesAny(draft, mark.path));
}

/**
 * While the server has no such list, the one that it had last shows whether anything was moved. An order that was
 * held against the server's shows no move there, and has nothing but its mark.
 */
function isMoved(draft: Draft, path: Path, keys: ItemKeys): boolean {
  const [base, mine, theirs] = [draft.base, draft.mine, draft.server].map((root) => readPath(root, path));
  if (isKeyed(theirs, keys)) return isReordered(theirs, mine, keys);
  return isReordered(base, mine, keys) || (isList(theirs) && equal(base, mine));
}

/** Every place below a value. */
function placesInside(draft: Draft, path: Path, value: Field): Place[] {
  const parts = partsOf(draft, path, isMap(value) ? {} : [], value);
  if (!parts) return [];
  const inValue = parts.reader(value);
  const below = parts.ids.flatMap((id) => {
    const part = parts.pathOf(id);
    return [{ path: part }, ...placesInside(draft, part, inValue(id))];
  });
  return parts.keys ? [{ path, order: parts.keys }, ...below] : below;
}

/** Whoever adds an item also says where it goes. */
function orderAround(path: Path): Place[] {
  const segment = path.at(-1);
  return typeof segment === 'object' ? [{ path: path.slice(0, -1), order: Object.keys(segment) }] : [];
}

/**
 * A list without usable keys is one place. Once its keys are mended, as when `API_URL` has become `API_URL_V2`,
 * the items that were left alone meanwhile must follow the server again. So only differences are marked.
 */
function inRetypedList(draft: Draft, path: Path, list: Field): Place[] {
  if (!isKeyed(list, listKeysAt(draft, path))) return [{ path }];
  const earlier = [draft.base, ...draft.writes.map(({ sent }) => sent)];
  const differences = earlier.flatMap((object) => editsBetween(draft, path, readPath(object, path), list));
  return [{ path }, ...differences.map(({ path, order }) => ({ path, order }))];
}
