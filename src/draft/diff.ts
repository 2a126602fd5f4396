import { equal } from '../json/equal.js';
import { type Path, child } from '../json/path.js';
import { type Field, isList, isMap } from '../json/value.js';
import type { Draft, Edit } from './edit.js';
import type { Parts } from './lists/list-rules.js';

/** The smallest edits that turn `base` into `value`, both of which lie at `path`. */
export function editsBetween(draft: Draft, path: Path, base: Field, value: Field): Edit[] {
  if (base === value) return [];
  const parts = partsOf(draft, path, base, value);
  if (!parts) return equal(base, value) ? [] : [{ path, base, value }];

  const edits = parts.segments.flatMap((segment) =>
    editsBetween(draft, [...path, segment], child(base, segment), child(value, segment)),
  );
  if (parts.order) edits.push({ path, base, value, order: parts.order });
  // A new map or list that is empty has no parts that could stand for it.
  return edits.length === 0 && base === undefined ? [{ path, base, value }] : edits;
}

/** How two values can be compared piece by piece, or `undefined` when each is one whole. */
export function partsOf(draft: Draft, path: Path, base: Field, value: Field): Parts | undefined {
  // A list item comes and goes whole.
  if (value === undefined || (base === undefined && typeof path.at(-1) !== 'string')) return undefined;
  if (isMap(value)) {
    return isMap(base) || base === undefined ? { segments: Object.keys({ ...base, ...value }) } : undefined;
  }
  return isList(value) ? draft.policy.lists?.parts(draft.server, path, base, value) : undefined;
}
