import type { KrmObject } from '../api/kubernetes/object.js';
import { type Path, child, readPath } from '../json/path.js';
import { deepFreeze, share } from '../json/share.js';
import type { Field, Json } from '../json/value.js';
import { editsBetween } from './diff.js';
import { type Draft, type Edit, isChange, theirs } from './edit.js';
import { basesOf, overlay } from './overlay.js';

/**
 * The draft with these edits in place of its own. What they leave as it was keeps its identity. A caller who
 * knows their result passes it as `known`, which spares a walk over every member of each edited map.
 */
export function withEdits(draft: Draft, edits: readonly Edit[], known?: Field): Draft {
  const { server } = draft;
  const changed = edits.some((edit) => isChange(server, edit));
  const value = changed
    ? ((known ?? share(draft.value, overlay(server as Json, edits))) as KrmObject)
    : server;
  return { ...draft, edits, value };
}

/** The draft's value with another one in a region that lies outside all lists, frozen throughout. */
export function replaced({ value }: Draft, region: Path, part: Field): Field {
  const whole = overlay(value as Json, [{ path: region, value: share(readPath(value, region), part) }]);
  region.reduce((parent, key) => child(Object.freeze(parent), key), whole);
  return whole;
}

/** Tells, for any place within `region`, which value the `earlier` edits there were made against. */
export function baseFinder(server: KrmObject, region: Path, earlier: readonly Edit[]): (edit: Edit) => Field {
  const seen = overlay(theirs(server, region), basesOf(earlier), region.length);
  return (edit) => deepFreeze(readPath(seen, edit.path.slice(region.length)));
}

/** The edits that give `region` this value. Each keeps the base that the `earlier` edits there had for it. */
export function editsFor(draft: Draft, region: Path, value: Field, earlier: readonly Edit[]): Edit[] {
  const baseOf = baseFinder(draft.server, region, earlier);
  const edits = editsBetween(draft, region, readPath(draft.server, region), deepFreeze(value));
  return edits.map((edit) => ({ ...edit, base: baseOf(edit) }));
}

/** A path with each keyed item named as edits name it, by all of its keys. An index counts in the draft. */
export function keyedPath(
  { policy, server, value }: Pick<Draft, 'policy' | 'server' | 'value'>,
  path: Path,
): Path {
  return policy.lists?.keyedPath(server, value, path) ?? path;
}
