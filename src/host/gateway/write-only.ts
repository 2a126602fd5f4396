import { KrmError } from '../../api/error.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { overlay } from '../../json/overlay.js';
import { toPointer } from '../../json/pointer.js';
import { type JsonMap, isMap, member } from '../../json/value.js';
import { refusal } from '../shared/refusal.js';
import { checkPatchAgainst } from './patch-check.js';
import { project } from './project.js';
import { withStamps } from './stamps.js';
import type { View } from './view.js';

/** A key of a Secret that a patch sets or removes. */
interface KeyWrite {
  readonly field: 'data' | 'stringData';
  readonly key: string;
}

/**
 * Checks a patch for a write-only Secret, whose withheld keys may be replaced or removed, and returns the patch to
 * send. Nothing here looks at a withheld value, so no answer can depend on one.
 */
export function writeOnlyPatch(patch: JsonMap, view: View, current: KrmObject, dryRun: boolean): JsonMap {
  const withheld = new Set(project(current, view).withheld.map(({ pointer }) => pointer));
  const writes = keyWritesIn(patch);
  const replacements = writes.filter(({ key }) => withheld.has(toPointer(['data', key])));
  const others = overlay(
    patch,
    replacements.map(({ field, key }) => ({ path: [field, key], value: undefined })),
  );
  checkPatchAgainst(others as JsonMap, view, current);

  if (replacements.length > 0) {
    // Admission can compare the new value with the old one, and a dry run could ask it for ever at no cost.
    if (dryRun) throw refusal(400, 'A withheld value cannot be replaced in a dry run.');
    // The cluster would accept the value that is stored, and refuse every other.
    if (member(current, 'immutable') === true) throw immutable();
  }
  const keys = writes.map(({ key }) => key);
  return withStamps(patch, current, keys);
}

function keyWritesIn(patch: JsonMap): KeyWrite[] {
  return (['data', 'stringData'] as const).flatMap((field) => {
    const values = member(patch, field);
    // A null in stringData removes nothing.
    return Object.entries(isMap(values) ? values : {})
      .filter(([, value]) => typeof value === 'string' || (value === null && field === 'data'))
      .map(([key]) => ({ field, key }));
  });
}

/** In the API server's words, which clients know. */
function immutable(): KrmError {
  const why = 'Forbidden: field is immutable when `immutable` is set';
  const message = `The Secret is invalid: data: ${why}`;
  const details = { causes: [{ reason: 'FieldValueForbidden', field: 'data', message: why }] };
  const failure = { kind: 'Status', apiVersion: 'v1', status: 'Failure', reason: 'Invalid', code: 422 };
  return new KrmError('INVALID', message, { httpStatus: 422, status: { ...failure, message, details } });
}
