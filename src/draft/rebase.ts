import type { KrmObject } from '../api/kubernetes/object.js';
import { equal } from '../json/equal.js';
import { type ItemKeys, arrange, idsOf, itemsAlsoIn, keepsOrder, movedIds } from '../json/keyed-list.js';
import { overlay } from '../json/overlay.js';
import { type Path, readPath, startsWith } from '../json/path.js';
import { share } from '../json/share.js';
import { type Field, type Json, type JsonList, isList } from '../json/value.js';
import type { Draft } from './draft.js';
import { type Sides, editsAt } from './edits.js';
import type { Kind } from './lists/keyed-paths.js';
import { isNeeded } from './marks.js';
import { inOrderOfTyping } from './order-of-typing.js';
import { isEmpty, partsOf } from './parts.js';
import { type Place, type PlaceTree, isItem, treeOf } from './place.js';
import { againstData } from './string-data.js';
import { withStandIns } from './withheld.js';

/**
 * Brings a draft in line with its `server`, after that, `mine`, `base` or the marks have changed. A keystroke
 * passes the `region` that it changed, which lies outside all lists, so that nothing else is walked.
 */
export function rebase(draft: Draft, region: Path = []): Draft {
  const inRegion = ({ path }: Place): boolean => startsWith(path, region);
  const server = withStandIns(draft);
  const [base, mine, theirs] = [draft.base, draft.mine, server].map((root) => readPath(root, region));
  const marks = treeOf(draft.typed.filter(inRegion), region.length);
  const merged = merge(draft, region, { base, mine, theirs }, marks);

  const fresh = editsAt(draft, region, { ...merged, theirs })
    .map((edit) => (server === draft.server ? edit : { ...edit, theirs: readPath(draft.server, edit.path) }))
    .map((edit) => againstData(draft.server, edit));
  const edits = inOrderOfTyping(draft, inRegion, fresh);
  const next = {
    ...draft,
    edits,
    base: edits.length > 0 ? replaced(draft.base, region, merged.base) : draft.server,
    mine: edits.length > 0 ? replaced(draft.mine, region, merged.mine) : draft.server,
  };
  return { ...next, typed: draft.typed.filter((mark) => !inRegion(mark) || isNeeded(next, mark)) };
}

/** The three-way merge of one value. `marks` holds the marks at and below it. */
export function merge(kind: Kind, path: Path, sides: Sides, marks?: PlaceTree): Omit<Sides, 'theirs'> {
  const { base, mine, theirs } = sides;
  // What the person has left alone follows the server, and so does what the server has reached.
  if (equal(mine, theirs) || (!marks && equal(mine, base))) return { base: theirs, mine: theirs };

  // A whole keeps both values. If the server's is no longer the base, that is a conflict.
  const parts = partsOf(kind, path, theirs, mine ?? emptied(path, sides, marks));
  if (!parts) return { base, mine };

  const [inBase, inMine, inTheirs] = [parts.reader(base), parts.reader(mine), parts.reader(theirs)];
  const merged = parts.ids.map((id) => {
    const part = { base: inBase(id), mine: inMine(id), theirs: inTheirs(id) };
    return merge(kind, parts.pathOf(id), part, marks?.parts.get(id));
  });
  const joined = {
    base: parts.join(merged.map((part) => part.base)),
    // A map or list that the server lacks goes with its last part, unless it was added empty.
    mine: parts.join(merged.map((part) => part.mine)) ?? (marks?.value && isEmpty(mine) ? mine : undefined),
  };

  const { keys } = parts;
  if (!keys || !isList(joined.mine)) return joined;

  // Items come in the server's order, followed by the person's additions, unless the person has moved any.
  const arranged = marks?.order ? arrange(joined.mine, mine, keys) : joined.mine;
  const order = { base, mine: arranged, theirs };
  return { base: isList(joined.base) ? inBaseOrder(joined.base, order, keys) : joined.base, mine: arranged };
}

/** The base's items, which come in the server's order, with only those moves that the person has been shown. */
function inBaseOrder(items: JsonList, sides: Sides, keys: ItemKeys): JsonList {
  const { base, mine, theirs } = sides;
  if (showsOrder(sides, keys)) {
    // An item that the server has dropped keeps its place, in case it returns to another.
    const hasDropped =
      isList(theirs) && items !== theirs && itemsAlsoIn(theirs, items, keys).length < items.length;
    return hasDropped ? arrange(arrange(items, base, keys), theirs, keys) : items;
  }
  const kept = arrange(items, base, keys);
  const shown = keepsOrder(mine, theirs, keys) ? arrange(kept, itemsAlsoIn(theirs, mine, keys), keys) : kept;
  // A base that agreed with the server would hide the moves that were not shown.
  return keepsOrder(shown, theirs, keys) ? kept : shown;
}

/**
 * True when the draft shows all that the server has done to a list's order. It cannot show the move of an item
 * that the person has removed, so putting that item back in its old place is a conflict.
 */
function showsOrder({ base, mine, theirs }: Sides, keys: ItemKeys): boolean {
  const shown = new Set(idsOf(mine, keys));
  return keepsOrder(mine, theirs, keys) && movedIds(base, theirs, keys).every((id) => shown.has(id));
}

/**
 * Stands in for a map or list that went with its last part. Say the first label is being saved, and is taken out
 * again. When the write lands, that label is what the person removes, and not all labels.
 */
function emptied(path: Path, { base, theirs }: Sides, marks: PlaceTree | undefined): Field {
  if (base !== undefined || marks?.value || isItem(path)) return undefined;
  return isList(theirs) ? [] : {};
}

/** An object with another value in a region. What that leaves as it was keeps its identity. */
function replaced(object: KrmObject, region: Path, value: Field): KrmObject {
  const old = readPath(object, region);
  const shared = share(old, value);
  return shared === old ? object : (overlay(object as Json, [{ path: region, value: shared }]) as KrmObject);
}
