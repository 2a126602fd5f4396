import type { KrmObject, Redaction } from '../api/kubernetes/object.js';
import { equal } from '../json/equal.js';
import { type Path, overlaps, readPath, startsWith } from '../json/path.js';
import type { Field } from '../json/value.js';
import type { ListOrder } from './lists/list-rules.js';
import type { EditPolicy } from './policy/policy.js';
import { storedPath } from './string-data.js';

/** One difference between the draft and the server. No edit lies inside another. */
export interface Edit {
  /** List items are addressed by their keys, never by position. */
  readonly path: Path;
  /** The server's value that the edit was made against. */
  readonly base: Field;
  readonly value: Field;
  /** Present when only the order of the list in `base` and `value` counts. Items have edits of their own. */
  readonly order?: ListOrder | undefined;
}

/** A server object and the edits on top of it. */
export interface Draft {
  readonly policy: EditPolicy;
  readonly server: KrmObject;
  readonly redacted: readonly Redaction[];
  readonly edits: readonly Edit[];
  /** The server object with the edits applied. */
  readonly value: KrmObject;
}

/** The server's value for a field of the draft. */
export function theirs(server: KrmObject, path: Path): Field {
  return readPath(server, storedPath(server, path));
}

/** Compares two values in the respect that an edit is about. */
export function agree({ order }: Edit, a: Field, b: Field): boolean {
  return order ? order.same(a, b) : equal(a, b);
}

/** False for an edit that only holds a field at the server's value, against a write that may yet change it. */
export function isChange(server: KrmObject, edit: Edit): boolean {
  return !agree(edit, readPath(server, edit.path), edit.value);
}

/** True when the server has changed the field too, in another way. */
export function clashes(server: KrmObject, { path, base, value, order }: Edit): boolean {
  const current = theirs(server, path);
  return order ? order.clashes(base, value, current) : !equal(base, current);
}

/** True when two edits decide the same thing. The order of a list is apart from what its items hold. */
export function related(a: Pick<Edit, 'path' | 'order'>, b: Pick<Edit, 'path' | 'order'>): boolean {
  if (a.order && !startsWith(a.path, b.path)) return false;
  return b.order ? startsWith(b.path, a.path) : overlaps(a.path, b.path);
}

/** Tells edits apart, for use in a Map. */
export function editKey({ path, order }: Pick<Edit, 'path' | 'order'>): string {
  return JSON.stringify([path, !order]);
}
