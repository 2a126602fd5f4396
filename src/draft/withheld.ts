import type { KrmObject } from '../api/kubernetes/object.js';
import { overlay } from '../json/overlay.js';
import { type Path, overlaps, readPath, startsWith } from '../json/path.js';
import type { Json } from '../json/value.js';
import type { Draft } from './draft.js';
import type { Place } from './place.js';

// A value that a gateway withholds is absent from `server`, but the server has it. Were that absence taken for
// the removal that the person asked for, their edit would vanish unsaved.

const STAND_IN: Json = /* @__PURE__ */ Object.freeze({});

/** True at and below a value that a gateway withholds. */
export function isWithheld({ redacted }: Draft, path: Path): boolean {
  return redacted.some((record) => startsWith(path, record.path));
}

/** True where a value that a gateway withholds lies at, around or inside a path. */
export function hidesAny({ redacted }: Draft, path: Path): boolean {
  return redacted.some((record) => overlaps(path, record.path));
}

/** True for the mark of a removal whose value is withheld. Inside a list item, the item's edit stands for it. */
export function removesWithheld(draft: Draft, { path, order }: Place): boolean {
  return (
    !order &&
    isWithheld(draft, path) &&
    readPath(draft.mine, path) === undefined &&
    path.slice(0, -1).every((segment) => typeof segment === 'string')
  );
}

/** The server's object, with something in the place of each withheld value that the person removes. */
export function withStandIns(draft: Draft): KrmObject {
  const removals =
    draft.redacted.length > 0 ? draft.typed.filter((mark) => removesWithheld(draft, mark)) : [];
  const standIns = removals.map(({ path }) => ({ path, value: STAND_IN }));
  return overlay(draft.server as Json, standIns) as KrmObject;
}
