import type { KrmObject } from '../api/kubernetes/object.js';
import { equal } from '../json/equal.js';
import { groupBy } from '../json/group-by.js';
import { idsOf, movedIds } from '../json/keyed-list.js';
import { type Placement, overlay } from '../json/overlay.js';
import { type Path, readPath, startsWith, upToList } from '../json/path.js';
import { type Field, type Json, isMap, isNode } from '../json/value.js';
import type { Draft } from './draft.js';
import { clashes, editsBetween, placementOf } from './edits.js';
import { listKeysAt } from './lists/keyed-paths.js';
import { gapsTyped, placesTyped } from './marks.js';
import { type Place, covers, isItem, placeId, touches, treeOf } from './place.js';
import { rebase } from './rebase.js';
import { isStringData, storedAt, storedPath, storedValue, textPaths } from './string-data.js';
import type { Submission } from './unsettled-write.js';
import { isWithheld, removesWithheld } from './withheld.js';

// The three ways to change a draft. Each alters its documents or marks, and leaves the rest to the rebase.

/** Types frozen values into a draft. */
export function withValues(draft: Draft, values: readonly Placement[]): Draft {
  const changed = values.filter(({ path, value }) => !equal(readPath(draft.mine, path), value));
  const [first] = changed;
  if (!first) return draft;

  const mine = overlaid(draft.mine, changed);
  const marks = groupBy(changed, ({ path }) => upToList(path)).flatMap(([field, placed]) => {
    const after = readPath(mine, field);
    const hasNode = placed.some(({ value }) => isNode(value));
    return [...placesTyped(draft, field, after), ...(hasNode ? gapsTyped(draft, field, after) : [])];
  });
  // The base of a new key in stringData is that of the key in data, unless both sides do without that key.
  const isGone = (path: Path): boolean =>
    [draft.mine, draft.server].every((it) => storedAt(it, path) === undefined);
  const newTexts = textPaths(mine).filter((path) => readPath(draft.mine, path) === undefined);
  const bases = newTexts.map((path) => ({
    path,
    value: isGone(path) ? undefined : storedAt(draft.base, path),
  }));

  // New text takes the place of earlier text for that key, which `handedOver` has left marked in data. A mark
  // that holds data against a write of data itself stays, in case the text is taken out again.
  const written = treeOf(bases.length > 0 ? draft.writes.flatMap(({ edits }) => edits) : []);
  const replaced = treeOf(
    bases.flatMap(({ path }) => {
      const stored = storedPath(draft.server, path);
      const isLeftOver =
        equal(readPath(mine, stored), readPath(draft.server, stored)) && !covers(written, { path: stored });
      return isLeftOver ? [{ path: stored }] : [];
    }),
  );
  const kept = replaced ? { ...draft, typed: draft.typed.filter((mark) => !covers(replaced, mark)) } : draft;

  const next = {
    ...marked(kept, marks),
    mine,
    base: overlaid(overlaid(draft.base, reachedRemovals(draft, mine)), bases),
  };
  // Taking one's own value out of a withheld place ends the edit, since no removal can be asked for there.
  const typed = next.typed.filter((mark) => !removesWithheld(next, mark) || removesWithheld(draft, mark));
  const region = changed.length === 1 ? regionOf(draft, first.path, first.value) : [];
  return withUnseenPlaces(draft, rebase({ ...next, typed }, region));
}

/**
 * Nobody is shown where the server puts an item while its removal is in conflict. If it is typed in again at
 * another place, the conflict passes to the order of its list.
 */
function withUnseenPlaces(before: Draft, after: Draft): Draft {
  const contested = treeOf(before.edits.filter((edit) => edit.mine === undefined && clashes(edit)));
  const orders = (contested ? after.edits : []).filter(({ path, order, mine, theirs }) => {
    const known = new Set(order && idsOf(readPath(before.base, path), order));
    const isUnseen = (id: string): boolean => !known.has(id) && touches(contested, { path });
    return order && movedIds(theirs, mine, order).some(isUnseen);
  });
  return withBases(after, orders.map(placementOf));
}

/**
 * Say the person has removed a map, and the server has lost its key `a` since. If they then type into that map, it
 * comes apart, and `a` is something that both sides do without. A new value for it is no conflict.
 */
function reachedRemovals(draft: Draft, after: KrmObject): Placement[] {
  return draft.edits
    .filter((edit) => edit.mine === undefined && clashes(edit) && readPath(after, edit.path) !== undefined)
    .flatMap(({ path, base, theirs }) => editsBetween(draft, path, base, theirs))
    .filter(({ mine }) => mine === undefined)
    .map(placementOf);
}

/** Says which of the server's values some edits were made against. That makes a conflict, or ends one. */
export function withBases(draft: Draft, bases: readonly Placement[]): Draft {
  if (bases.length === 0) return draft;
  // An item that is new to the base takes the place that it has on the server, or it would seem to have moved.
  const added = bases.filter(({ path }) => isItem(path) && readPath(draft.base, path) === undefined);
  const lists = groupBy(added, ({ path }) => path.slice(0, -1)).map(([path]) => path);
  const orderedAs = (base: KrmObject, model: KrmObject): KrmObject =>
    overlaid(
      base,
      lists.map((path) => ({ path, order: listKeysAt(draft, path), value: readPath(model, path) })),
    );
  const asOnServer = orderedAs(overlaid(draft.base, bases), draft.server);
  // The items that the base had already then go back to their old order, unless another is given.
  const orders = bases.filter(({ order }) => order);
  return rebase({ ...draft, base: overlaid(orderedAs(asOnServer, draft.base), orders) });
}

/** Lets go of the edits and marks at and below some places, which then follow the server. */
export function released(draft: Draft, places: readonly Place[]): Draft {
  if (places.length === 0) return draft;
  const tree = treeOf(places);
  // Inside a removal that stays, the base has to go on saying what was removed.
  const removed = treeOf(draft.edits.filter((edit) => edit.mine === undefined && !covers(tree, edit)));
  const values = places.filter((place) => !place.order && !covers(removed, place));
  // A place that has no mark, and whose base is what the draft holds, has been left alone.
  const bases = values.map(({ path }) => ({ path, value: readPath(draft.mine, path) }));
  const typed = draft.typed.filter((mark) => !covers(tree, mark));
  return rebase({ ...draft, typed, base: overlaid(draft.base, bases) });
}

/**
 * `released` for edits that the server has taken. A Secret's text has gone into `data`, where it is marked, since
 * an earlier write may yet replace it. It also takes the place of any edit there that was sent with it.
 */
export function handedOver(draft: Draft, places: readonly Place[]): Draft {
  const texts = places.filter(({ path }) => path.length > 1 && isStringData(draft.server, path));
  const stored = texts.map(({ path }) => ({ path: storedPath(draft.server, path) }));
  const wasSent = (path: Path): boolean =>
    draft.writes.some(({ sent }) => equal(readPath(sent, path), readPath(draft.mine, path)));
  const overruled = stored
    .filter(({ path }) => wasSent(path))
    .map(({ path }) => ({ path, value: readPath(draft.server, path) }));
  const next = released(withValues(released(draft, places), overruled), overruled);
  const isContested = ({ path }: Place): boolean => {
    const text = storedValue(draft.server, path, readPath(draft.mine, path));
    const writesOther = ({ from, expected }: Submission): boolean =>
      ![text, storedAt(from, path)].some((value) => equal(storedAt(expected, path), value));
    return text === undefined || draft.writes.some(writesOther);
  };
  const shown = texts
    .filter(isContested)
    .map(({ path }) => ({ path: storedPath(draft.server, path) }))
    .filter(({ path }) => !isWithheld(draft, path));
  return shown.length === 0 ? next : rebase(marked(next, shown));
}

/** Adds marks, each place once. The next rebase drops those that are not needed. */
export function marked(draft: Draft, places: readonly Place[]): Draft {
  const added = new Map(places.map((place) => [placeId(place), place]));
  const tree = treeOf(places);
  const others = draft.typed.filter((mark) => !covers(tree, mark) || !added.has(placeId(mark)));
  return { ...draft, typed: [...others, ...added.values()] };
}

function overlaid(object: KrmObject, placements: readonly Placement[]): KrmObject {
  return overlay(object as Json, placements) as KrmObject;
}

/** The smallest part of the object whose edits can change when a value is put at a path. */
function regionOf({ edits, server, mine }: Draft, path: Path, value: Field): Path {
  const field = upToList(edits.find((edit) => startsWith(path, edit.path))?.path ?? path);
  // A removal takes emptied parents with it, if the server lacks them.
  const parents = field.map((_, depth) => field.slice(0, depth));
  const isBound = (parent: Path): boolean => value === undefined && !isMap(readPath(server, parent));
  return parents.find((parent) => isBound(parent) && readPath(mine, parent) !== undefined) ?? field;
}
