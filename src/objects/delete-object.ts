import { type Observable, map, of } from 'rxjs';
import { KrmError } from '../api/error.js';
import { type KrmObject, type Resource, hasStandInUid } from '../api/kubernetes/object.js';
import { checkNumbers } from '../api/options.js';
import type { SaveOutcome } from '../editor/outcome.js';
import { type WriteAnswer, sendWrite } from '../editor/write/send-write.js';
import { type SourceOrStore, operationFor } from './native-access.js';
import { DRY_RUN_KINDS, checkWriteOptions, explainFor, writeOnce } from './single-write.js';
import { storedName } from './stored-name.js';

/** Options of `deleteObject`. */
export interface DeleteOptions {
  /** What becomes of the objects that it owns. The default is the server's, which depends on the kind. */
  readonly propagationPolicy?: 'Background' | 'Foreground' | 'Orphan' | undefined;
  /** How long a Pod is given to stop. */
  readonly gracePeriodSeconds?: number | undefined;
  /** Has the server check the request, without deleting. */
  readonly dryRun?: boolean | undefined;
  /** How long the request may take. Default 30,000. */
  readonly timeoutMs?: number | undefined;
}

/**
 * How a delete ended.
 *
 * - `saved`: the server accepted it. Finalizers may keep the object for a while yet.
 * - `unavailable`: the server has no object of that name, or the name belongs to another UID.
 * - `refused`: nothing was deleted. That includes a 404 for a wrong path, group, version or plural.
 * - `unknown`: it is safe to repeat, because the request names the UID.
 */
export type DeleteOutcome = Extract<SaveOutcome, { type: 'saved' | 'unavailable' | 'refused' | 'unknown' }>;

/**
 * Deletes an object at once, subscribed or not, and replays one outcome. Only a 401 makes it send again. The request
 * names the object's UID, so another object that has taken its name is left alone. This library's proxy needs
 * `allowDelete`.
 *
 * A browser may send a request twice by itself, so `unavailable` says that the object is gone, and not that somebody
 * else deleted it. Treat it like `saved`.
 *
 * @example
 * ```ts
 * import { type KrmObject, type LiveResourceStore, deleteObject } from 'krm-rx';
 *
 * declare const jobs: LiveResourceStore;
 * declare const job: KrmObject;
 *
 * deleteObject(jobs, job, { propagationPolicy: 'Foreground' }).subscribe((outcome) => {
 *   console.log('error' in outcome ? outcome.error.message : 'Deleted');
 * });
 * ```
 */
export function deleteObject<T extends Resource = KrmObject>(
  source: SourceOrStore<T>,
  object: Resource,
  options: DeleteOptions = {},
): Observable<DeleteOutcome> {
  const { timeoutMs } = checkWriteOptions('deleteObject', options, {
    propagationPolicy: 'string',
    gracePeriodSeconds: 'number',
    dryRun: DRY_RUN_KINDS,
  });
  const { propagationPolicy, gracePeriodSeconds, dryRun } = options;
  checkNumbers({ gracePeriodSeconds });
  const send = operationFor(source, 'delete', 'deleteObject');
  const { scope } = source;
  const target = storedName(object, scope, 'deleteObject');
  if (hasStandInUid(target)) {
    const message = 'Not sent: the server gives this object no UID for a delete to require.';
    return of({ type: 'refused', error: new KrmError('READ_ONLY', message) });
  }
  // Beside a body, Kubernetes ignores a dryRun in the query and really deletes.
  const body = {
    preconditions: { uid: target.uid },
    propagationPolicy,
    gracePeriodSeconds,
    dryRun: dryRun ? ['All'] : undefined,
  };
  const receipts$ = send(target, body);
  const conclude = (answer: WriteAnswer): DeleteOutcome => {
    if (answer.type === 'accepted') return { type: 'saved', warnings: answer.warnings };
    if (isGone(answer.error)) return { type: 'unavailable' };
    return { ...answer, error: explainFor(answer.error, object as KrmObject, scope) };
  };
  return writeOnce(sendWrite(() => receipts$, timeoutMs).pipe(map(conclude)));
}

/** Only its message tells a missing object from a wrong path, and a failed UID precondition from another 409. */
function isGone({ code, status }: KrmError): boolean {
  if (!status) return false;
  const { message = '' } = status;
  if (code === 'NOT_FOUND') return /^$|not found/i.test(message);
  return code === 'CONFLICT' && /\bUID in (the )?precondition/.test(message);
}
