import type { KrmObject } from '../api/kubernetes/object.js';
import { type ItemKeys, idsOf, itemsAlsoIn, keepsOrder, movedIds } from '../json/keyed-list.js';
import { type Path, child, readPath } from '../json/path.js';
import { type Field, type JsonList, isList, isMap, member } from '../json/value.js';
import type { Draft } from './draft.js';
import { type Edit, editsBetween } from './edits.js';
import type { Kind } from './lists/keyed-paths.js';
import { isEmpty } from './parts.js';
import { type Place, agree, isItem } from './place.js';
import { isStringData, storedAt, storedPath } from './string-data.js';
import type { Submission } from './unsettled-write.js';
import { hidesAny } from './withheld.js';

/** One thing that a write asked for, beside a later object of the server's. */
export interface WrittenField extends Edit {
  /** What the later object has there. */
  readonly result: Field;
  /** That is what the write was to leave there. */
  readonly isSent: boolean;
  /** That is the value which the write started from. */
  readonly isOld: boolean;
}

/** What a server holds of a write. It is `unknown` where other values have taken the place of the old ones. */
export type Stored = 'stored' | 'partly-stored' | 'not-stored' | 'unknown';

/** The fields of a write. A new item that `later` has is taken apart, since defaults may have joined it there. */
export function writtenFields(kind: Kind, write: Submission, later: KrmObject): WrittenField[] {
  const fieldsOf = (edit: Edit, inNewItem: boolean): WrittenField[] => {
    const { path, mine, theirs } = edit;
    const result = storedAt(later, path);
    if (isItem(path) && theirs === undefined && result !== undefined) {
      return editsBetween(kind, path, {}, mine).flatMap((part) => fieldsOf(part, true));
    }
    const isOmitted = inNewItem && result === undefined && isZero(mine);
    // A field that is absent only because its item has gone says nothing about the write.
    const hasItem = readPath(later, itemAround(path)) !== undefined;
    const isSent = isOmitted || (hasItem && agree(edit, result, storedAt(write.expected, path)));
    const isOld = !isOmitted && hasItem && agree(edit, result, theirs);
    return [{ ...edit, result, isSent, isOld }];
  };
  return write.edits.flatMap((edit) => fieldsOf(edit, false));
}

function itemAround(path: Path): Path {
  return path.slice(0, path.slice(0, -1).findLastIndex((segment) => typeof segment === 'object') + 1);
}

/** The places that a write changes, with those of a Secret's `stringData` also under `data`. */
export function writtenPlaces({ from, edits }: Submission): Place[] {
  const texts = edits.filter(({ path }) => isStringData(from, path));
  return [...edits, ...texts.map(({ path }) => ({ path: storedPath(from, path) }))];
}

/** How much of a write a server's object holds, whoever put it there. */
export function storedPart(draft: Draft, write: Submission, later: KrmObject): Stored {
  // Nothing shows whose value a withheld key has.
  if (write.replacements?.length) {
    return later.metadata.resourceVersion === write.from.metadata.resourceVersion ? 'not-stored' : 'unknown';
  }
  const fitsBoth = (field: WrittenField): boolean =>
    field.isSent && (field.order ? lacksMovedItems(field, field.order) : field.isOld);
  // A Secret's text fills the empty `data` that is sent with it.
  const isFilled = ({ path, mine }: WrittenField): boolean =>
    isEmpty(mine) && !isEmpty(readPath(write.expected, path) ?? {});
  const fields = writtenFields(draft, write, later).filter((field) => !isFilled(field));
  const telling = fields.filter((field) => !fitsBoth(field));
  const lostSwap = fields.some(lacksSwappedItem);
  // A value can be withheld from the moment that it exists, and then looks as absent as before.
  const mayHide = ({ path, mine }: WrittenField): boolean =>
    mine !== undefined && hidesAny(draft, storedPath(later, path));
  if (telling.every((field) => field.isOld && !mayHide(field))) return 'not-stored';
  if (telling.every(({ isSent }) => isSent) && !lostSwap) return 'stored';
  return telling.some(({ isSent }) => isSent) ? 'partly-stored' : 'unknown';
}

/** An item that has gone is not in the place that the write gave it. */
function lacksSwappedItem({ order, mine, theirs, result }: WrittenField): boolean {
  if (!order) return false;
  const present = new Set(idsOf(result, order));
  return movedIds(theirs, mine, order).some((id) => !present.has(id));
}

/** A list that lacks the items which were moved agrees with any order of them. */
function lacksMovedItems({ mine, theirs, result }: WrittenField, keys: ItemKeys): boolean {
  return keepsOrder(itemsAlsoIn(result, mine, keys), theirs, keys);
}

/** The keys that the items of a list without keys were sent with, and came back without. */
export function prunedKeys(path: Path, sent: Field, result: Field): Path[] {
  if (isList(sent) && isList(result)) {
    if (!pairsByPosition(sent, result)) return [];
    return sent.flatMap((item, index) => prunedKeys([...path, index], item, result[index]));
  }
  if (!isMap(sent) || !isMap(result)) return [];
  return Object.keys(sent).flatMap((key) => {
    const [asked, kept] = [child(sent, key), child(result, key)];
    if (kept !== undefined) return prunedKeys([...path, key], asked, kept);
    return isZero(asked) ? [] : [[...path, key]];
  });
}

/** Those of the pruned keys that no item of an earlier list had. Their paths begin `depth` segments above it. */
export function newKeys(pruned: readonly Path[], earlier: Field, depth: number): Path[] {
  const known = new Set(pruned.length > 0 ? keyNames(earlier, '') : []);
  const nameOf = (path: Path): string =>
    path.reduce<string>((name, key) => (typeof key === 'string' ? name + JSON.stringify(key) : name), '');
  return pruned.filter((path) => !known.has(nameOf(path.slice(depth))));
}

/** Each key in a value, named by the keys on the way to it and by no index. */
function keyNames(value: Field, above: string): string[] {
  if (isList(value)) return value.flatMap((item) => keyNames(item, above));
  return Object.keys(isMap(value) ? value : {}).flatMap((key) => {
    const name = above + JSON.stringify(key);
    return [name, ...keyNames(child(value, key), name)];
  });
}

function pairsByPosition(a: JsonList, b: JsonList): boolean {
  return a.length === b.length && a.every((item, index) => member(item, 'name') === member(b[index], 'name'));
}

/** Go leaves these out of most of what it stores, so their absence means that they were understood. */
function isZero(value: Field): boolean {
  return !value || isEmpty(value) || (isMap(value) && Object.values(value).every(isZero));
}
