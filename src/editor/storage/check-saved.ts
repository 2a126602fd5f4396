import { MACHINERY_PATHS, SERVER_OWNED_PATHS } from '../../api/kubernetes/machinery.js';
import { type Place, covers, treeOf } from '../../draft/place.js';
import { type Keys, overlaps } from '../../json/path.js';
import { deepFreeze } from '../../json/share.js';
import { MAX_DEPTH, isList, isMap, isNode, member, nestsDeeperThan } from '../../json/value.js';
import type { SavedDraft } from './saved-draft.js';

/** Why a value cannot be read as a saved draft. */
export type Unreadable = 'damaged' | 'newer-format';

type Check = (value: unknown) => boolean;

// The lists and maps of the format itself, around a field's value.
const ENVELOPE_DEPTH = 5;

/** A frozen copy of a saved draft. Storage can be changed by anybody, so nothing about `input` is assumed. */
export function checkSaved(input: unknown): SavedDraft | Unreadable {
  const format = member(input, 'format');
  if (typeof format === 'number' && format > 1) return 'newer-format';
  if (format !== 1 || nestsDeeperThan(input, MAX_DEPTH + ENVELOPE_DEPTH)) return 'damaged';
  const copy = jsonCopy(input);
  return hasShape(copy) && isCoherent(copy) ? deepFreeze(copy) : 'damaged';
}

function jsonCopy(input: unknown): unknown {
  try {
    return JSON.parse(JSON.stringify(input));
  } catch {
    return undefined;
  }
}

function hasShape(value: unknown): value is SavedDraft {
  const text: Check = (item) => typeof item === 'string';
  const name: Check = (item) => text(item) && item !== '';
  const flag: Check = (item) => typeof item === 'boolean';
  const present: Check = (item) => item !== undefined;
  const selector: Check = (item) =>
    isMap(item) &&
    Object.keys(item).length > 0 &&
    Object.values(item).every((key) => key !== null && !isNode(key));
  const keys = listOf(text);
  const path = listOf((segment) => text(segment) || selector(segment));
  return mapOf({
    object: mapOf({ uid: name, name, namespace: optional(text), apiVersion: text, kind: text }),
    fields: listOf(mapOf({ path: keys, base: present, mine: present })),
    typed: listOf(mapOf({ path, order: optional(keys) })),
    writes: listOf(
      mapOf({
        status: (status) => ['unknown', 'seen', 'accepted', 'rejected'].some((known) => known === status),
        fromVersion: text,
        version: optional(name),
        reported: optional(flag),
        answered: optional(flag),
        takenOut: optional(flag),
        fields: listOf(mapOf({ path: keys, from: present, sent: present })),
      }),
    ),
    owesRead: flag,
    omitted: listOf(keys),
  })(value);
}

/** True when the parts fit together as those of a real draft do. */
function isCoherent({ fields, typed, writes }: SavedDraft): boolean {
  if (![fields, ...writes.map((write) => write.fields)].every(areEditable)) return false;
  const edited = treeOf(fields.map(({ path }) => ({ path })));
  return (
    typed.every((mark) => mark.path.length <= MAX_DEPTH && covers(edited, mark)) &&
    writes.filter(({ status }) => status === 'accepted').length <= 1
  );
}

/** True for fields that lie apart, are no deeper than an object may be, and leave the object's identity alone. */
function areEditable(fields: readonly { readonly path: Keys }[]): boolean {
  const maintained = [...MACHINERY_PATHS, ...SERVER_OWNED_PATHS];
  const isAllowed = (field: Place): boolean =>
    field.path.length <= MAX_DEPTH &&
    !nestsDeeperThan(field, MAX_DEPTH - field.path.length + 2) &&
    !maintained.some((path) => overlaps(path, field.path));
  if (!fields.every(isAllowed)) return false;
  const tree = treeOf(fields.map(({ path }) => ({ path })));
  const distinct = new Set(fields.map(({ path }) => JSON.stringify(path)));
  return (
    distinct.size === fields.length && !fields.some(({ path }) => covers(tree, { path: path.slice(0, -1) }))
  );
}

function listOf(check: Check): Check {
  return (value) => isList(value) && value.every(check);
}

function mapOf(checks: Record<string, Check>): Check {
  return (value) => isMap(value) && Object.entries(checks).every(([key, check]) => check(member(value, key)));
}

function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}
