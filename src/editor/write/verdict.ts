import type { KrmError } from '../../api/error.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { isDenial } from '../../api/kubernetes/refusals.js';
import { guardsHold } from './field-guards.js';
import type { Write } from './write.js';

/** What the refusal of a patch means. */
export type Verdict =
  /** The object no longer exists. */
  | 'gone'
  /** The object is not as the write assumed. */
  | 'stale'
  /** A failed JSON Patch test looks like any other 422 without causes. Read the object, and ask `refusalStands`. */
  | 'maybe-stale'
  /** The server objects to the write itself, so sending it again would not help. */
  | 'refused';

/** Classifies the error of a refused patch, once `explainRefusal` has given it its causes. */
export function verdictOn(error: KrmError, precondition: 'version' | 'fields'): Verdict {
  const { code, httpStatus, causes, status } = error;
  if (isDenial(status)) return 'refused';
  if (code === 'NOT_FOUND') return 'gone';
  if (httpStatus === 409) return 'stale';
  if (httpStatus !== 422) return 'refused';
  if (causes.length === 0) return precondition === 'fields' ? 'maybe-stale' : 'refused';
  return causes.some(({ field }) => field === 'metadata.uid') ? 'stale' : 'refused';
}

/** True when the object that was read after a refusal shows that no precondition was its reason. */
export function refusalStands(error: KrmError, write: Write, read: KrmObject): boolean {
  return verdictOn(error, 'fields') === 'maybe-stale' && guardsHold(write, read);
}
