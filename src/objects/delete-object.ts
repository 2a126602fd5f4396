import { type Observable, of } from 'rxjs';
import { KrmError } from '../api/error.js';
import { type KrmObject, type Resource, hasStandInUid } from '../api/kubernetes/object.js';
import { refuseNearMisses } from '../api/near-miss.js';
import { checkNumbers } from '../api/options.js';
import { type SourceOrStore, operationFor } from './native-access.js';
import type { SaveOutcome } from '../editor/outcome.js';
import { explainFor, writeOnce } from '../editor/write/write-once.js';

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

/** How a delete ended. After `saved`, finalizers may keep the object for a while yet. */
export type DeleteOutcome = Extract<SaveOutcome, { type: 'saved' | 'unavailable' | 'refused' | 'unknown' }>;

/**
 * Deletes an object at once, subscribed or not, and replays one outcome. The request names the object's UID,
 * so another object that has taken its name is left alone. A browser may send a request twice by itself, so
 * `unavailable` says that the object is gone, and not that somebody else deleted it.
 */
export function deleteObject<T extends Resource = KrmObject>(
  source: SourceOrStore<T>,
  object: Resource,
  options: DeleteOptions = {},
): Observable<DeleteOutcome> {
  refuseNearMisses('the options of deleteObject()', options, {
    propagationPolicy: 'string',
    gracePeriodSeconds: 'number',
    // Kubernetes' own form, `dryrun: 'All'`, must not really delete either.
    dryRun: ['boolean', 'string', 'array'],
    timeoutMs: 'number',
  });
  const { propagationPolicy, gracePeriodSeconds, dryRun, timeoutMs = 30_000 } = options;
  checkNumbers({ timeoutMs, gracePeriodSeconds });
  const send = operationFor(source, 'delete', 'deleteObject');
  const { scope } = source;
  const { uid, name, namespace = scope.namespace } = (object as Resource | undefined)?.metadata ?? {};
  if (typeof uid !== 'string' || !uid || !name) {
    throw new KrmError(
      'INVALID_ARGUMENT',
      'deleteObject() needs an object with metadata.name and metadata.uid.',
    );
  }
  if (hasStandInUid({ uid, name, namespace })) {
    const message = 'Not sent: the server gives this object no UID for a delete to require.';
    return of({ type: 'refused', error: new KrmError('READ_ONLY', message) });
  }
  // Beside a body, Kubernetes ignores a dryRun in the query and really deletes.
  const body = {
    preconditions: { uid },
    propagationPolicy,
    gracePeriodSeconds,
    dryRun: dryRun ? ['All'] : undefined,
  };
  const receipts$ = send({ namespace, name }, body);
  return writeOnce(
    () => receipts$,
    timeoutMs,
    (answer): DeleteOutcome => {
      if (answer.type === 'accepted') return { type: 'saved', warnings: answer.warnings };
      if (isGone(answer.error)) return { type: 'unavailable' };
      return { ...answer, error: explainFor(answer.error, object as KrmObject, scope) };
    },
  );
}

/** Only its message tells a failed UID precondition from another 409. */
function isGone({ code, status }: KrmError): boolean {
  return (
    code === 'NOT_FOUND' ||
    (code === 'CONFLICT' && /\bUID in (the )?precondition/.test(status?.message ?? ''))
  );
}
