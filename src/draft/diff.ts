import { equal } from '../json/equal.js';
import { type Path, type PathSegment, child } from '../json/path.js';
import { isMap } from '../json/value.js';
import type { Draft, Edit, Field } from './edit.js';
import { selectorsOf } from './keyed-list.js';
import { groupBy } from './overlay.js';

/** The keys of the list at `path`, where the draft's policy knows them. */
export function keysAt({ policy, server }: Draft, path: Path): readonly string[] | undefined {
  return policy.listKeys?.(path, server);
}

/** The smallest edits that turn `base` into `value`, both of which lie at `path`. */
export function editsBetween(draft: Draft, path: Path, base: Field, value: Field): Edit[] {
  if (base === value) return [];
  const parts = partsOf(draft, path, base, value);
  if (!parts) return equal(base, value) ? [] : [{ path, base, value }];

  const edits = parts.segments.flatMap((segment) =>
    editsBetween(draft, [...path, segment], child(base, segment), child(value, segment)),
  );
  if (parts.orderBy) edits.push({ path, base, value, orderBy: parts.orderBy });
  // A new map or list that is empty has no parts that could stand for it.
  return edits.length === 0 && base === undefined ? [{ path, base, value }] : edits;
}

interface Parts {
  readonly segments: readonly PathSegment[];
  /** The item keys, when adding and removing items would not give the new order. */
  readonly orderBy?: readonly string[] | undefined;
}

/** How two values can be compared piece by piece, or `undefined` when each is one whole. */
export function partsOf(draft: Draft, path: Path, base: Field, value: Field): Parts | undefined {
  // A list item comes and goes whole.
  if (value === undefined || (base === undefined && typeof path.at(-1) !== 'string')) return undefined;
  if (isMap(value)) {
    return isMap(base) || base === undefined ? { segments: Object.keys({ ...base, ...value }) } : undefined;
  }
  const keys = Array.isArray(value) ? keysAt(draft, path) : undefined;
  const [before, after] = [selectorsOf(base, keys), selectorsOf(value, keys)];
  if (!before || !after) return undefined;
  const segments = groupBy([...before, ...after], (selector) => selector).map(([selector]) => selector);
  const unmoved = segments.filter((selector) => child(value, selector) !== undefined);
  return { segments, orderBy: equal(unmoved, after) ? undefined : keys };
}
