import { equal } from '../json/equal.js';
import { isReordered } from '../json/keyed-list.js';
import type { Placement } from '../json/overlay.js';
import type { Path } from '../json/path.js';
import type { Field } from '../json/value.js';
import type { Kind } from './lists/keyed-paths.js';
import { partsOf } from './parts.js';
import { type Place, agree } from './place.js';

/** The three values of one place. */
export interface Sides {
  /** The server's value that an edit there was made against. */
  readonly base: Field;
  readonly mine: Field;
  /** The server's value now. */
  readonly theirs: Field;
}

/** One difference between a draft and the server. No edit lies inside another. */
export interface Edit extends Place, Sides {}

/** The smallest edits that turn `theirs` into `mine`, both of which lie at `path`. */
export function editsAt(kind: Kind, path: Path, { base, mine, theirs }: Sides): Edit[] {
  const whole = { path: Object.freeze(path), base, mine, theirs };
  const parts = partsOf(kind, path, theirs, mine);
  if (!parts) return equal(mine, theirs) ? [] : [whole];

  const [inBase, inMine, inTheirs] = [parts.reader(base), parts.reader(mine), parts.reader(theirs)];
  const edits = parts.ids
    .filter((id) => inMine(id) !== inTheirs(id))
    .flatMap((id) =>
      editsAt(kind, parts.pathOf(id), { base: inBase(id), mine: inMine(id), theirs: inTheirs(id) }),
    );
  if (parts.keys && isReordered(theirs, mine, parts.keys)) edits.push({ ...whole, order: parts.keys });
  // A new map or list that is empty has no parts that could stand for it.
  return edits.length === 0 && theirs === undefined ? [whole] : edits;
}

/** `editsAt` for two values that have no history. */
export function editsBetween(kind: Kind, path: Path, before: Field, after: Field): Edit[] {
  return editsAt(kind, path, { base: before, mine: after, theirs: before });
}

/** What `overlay` needs to make an edit. */
export function placementOf({ path, order, mine }: Edit): Placement {
  return { path, order, value: mine };
}

/** True when the server has changed the place too, in another way. */
export function clashes(edit: Edit): boolean {
  const { base, mine, theirs, order } = edit;
  // Two orders can agree on the items that they share, and still differ in where a new one goes.
  return !agree(edit, base, theirs) && !(order && agree(edit, mine, theirs));
}
