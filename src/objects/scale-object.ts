import { type Observable, catchError, concatMap, map, of, timeout } from 'rxjs';
import { KrmError, toKrmError } from '../api/error.js';
import type { Http } from '../api/http/http.js';
import { type KrmObject, type Resource, isKrmObject } from '../api/kubernetes/object.js';
import { isDenial, reportedCauses } from '../api/kubernetes/refusals.js';
import { nativeObjectURL, withQuery } from '../api/kubernetes/urls.js';
import type { SaveOutcome } from '../editor/outcome.js';
import { type WriteAnswer, sendWrite } from '../editor/write/send-write.js';
import { readPath } from '../json/path.js';
import { httpRead, httpWrite, writeRequest } from '../streams/http-operations.js';
import { checkWriteOptions, explainFor, refuseDryRun, writeOnce } from './single-write.js';
import { type StoredName, isMissing, storedName } from './stored-name.js';
import { type SourceOrStore, nativeAccess } from './native-access.js';

/** Options of `scaleObject`. */
export interface ScaleOptions {
  /** The count that the person saw. By default `spec.replicas`, which not every custom resource has. */
  readonly from?: number | undefined;
  /** The name under which Kubernetes records the write in `managedFields`. */
  readonly fieldManager?: string | undefined;
  /** How long each request may take. Default 30,000. */
  readonly timeoutMs?: number | undefined;
}

/** How a change of scale ended. `unavailable`, `refused` and `unknown` are as for a save. Nothing is sent again. */
export type ScaleOutcome =
  | {
      readonly type: 'saved';
      /** The Scale that the server answered with, for `waitFor`. Absent only when the response broke off. */
      readonly scale?: Resource;
      readonly warnings: readonly string[];
    }
  /** The count is not the one that was seen, so this request wrote nothing. */
  | {
      readonly type: 'stale';
      /**
       * The count that a read then found. It is absent without the right to `get` the subresource, and the object may
       * then have been replaced instead.
       */
      readonly replicas?: number;
    }
  | Extract<SaveOutcome, { type: 'unavailable' | 'refused' | 'unknown' }>;

/**
 * Sets an object's count of replicas at once, subscribed or not, and replays one outcome. It needs only the right to
 * `patch` the `scale` subresource. The write is made while the UID and the count are those that the person saw,
 * whatever else has changed. A browser may send a request twice by itself, so `stale` with the wanted count can be
 * this call's own work.
 *
 * @example
 * ```ts
 * import { type KrmObject, type LiveResourceStore, scaleObject } from 'krm-rx';
 *
 * declare const deployments: LiveResourceStore;
 * declare const web: KrmObject;
 *
 * scaleObject(deployments, web, 5).subscribe((outcome) => {
 *   if (outcome.type === 'stale') console.log('Somebody else has scaled it to', outcome.replicas);
 * });
 * ```
 */
export function scaleObject<T extends Resource = KrmObject>(
  source: SourceOrStore<T>,
  object: Resource,
  replicas: number,
  options: ScaleOptions = {},
): Observable<ScaleOutcome> {
  const { timeoutMs } = checkWriteOptions('scaleObject', options, { from: 'number', fieldManager: 'string' });
  refuseDryRun(options, 'scaleObject() has no dry run.');
  const { from = readPath(object, ['spec', 'replicas']), fieldManager } = options;
  const { proxy, http, scope } = nativeAccess(source, 'scaleObject');
  const target = storedName(object, scope, 'scaleObject');
  checkCount(replicas, 'replicas as a whole number from 0');
  checkCount(from, 'the count that was seen, in spec.replicas or in the option from');

  const url = `${nativeObjectURL(proxy, { ...scope, namespace: target.namespace, name: target.name })}/scale`;
  const patch = [
    { op: 'test', path: '/metadata/uid', value: target.uid },
    // A Scale leaves out a count of 0.
    from ? { op: 'test', path: '/spec/replicas', value: from } : { op: 'test', path: '/spec', value: {} },
    { op: 'add', path: '/spec/replicas', value: replicas },
  ];
  const request = writeRequest(
    'PATCH',
    withQuery(url, { fieldManager }),
    patch,
    'application/json-patch+json',
  );

  const conclude = (answer: WriteAnswer): Observable<ScaleOutcome> => {
    if (answer.type === 'accepted') {
      const { body, warnings } = answer;
      return of({ type: 'saved', ...(isKrmObject(body) && { scale: body }), warnings });
    }
    if (isMissing(answer.error, target)) return of({ type: 'unavailable' });
    const failed = { ...answer, error: explainFor(answer.error, object as KrmObject, scope) };
    if (!mayBeFailedTest(answer.error)) return of(failed);
    return whatChanged(http, url, { ...target, from }, timeoutMs).pipe(map((change) => change ?? failed));
  };
  return writeOnce(sendWrite(() => httpWrite(http, request), timeoutMs).pipe(concatMap(conclude)));
}

function checkCount(count: unknown, what: string): asserts count is number {
  if (typeof count === 'number' && Number.isInteger(count) && count >= 0 && count < 2 ** 31) return;
  throw new KrmError('INVALID_ARGUMENT', `scaleObject() needs ${what}.`);
}

/** A failed test is a 422 that gives no cause. */
function mayBeFailedTest({ httpStatus, status }: KrmError): boolean {
  return httpStatus === 422 && reportedCauses(status).length === 0 && !isDenial(status);
}

/** Reads the Scale to learn which test failed. It gives nothing when both would pass. */
function whatChanged(
  http: Http,
  url: string,
  seen: StoredName & { readonly from: number },
  timeoutMs: number,
): Observable<ScaleOutcome | undefined> {
  return httpRead(http, url).pipe(
    timeout(timeoutMs),
    map((scale): ScaleOutcome | undefined => {
      if (!isKrmObject(scale)) return { type: 'stale' };
      if (scale.metadata.uid !== seen.uid) return { type: 'unavailable' };
      const replicas = Number(readPath(scale, ['spec', 'replicas']) ?? 0);
      return replicas === seen.from ? undefined : { type: 'stale', replicas };
    }),
    // A role may have `patch` without `get`.
    catchError((error: unknown) =>
      of<ScaleOutcome>({ type: isMissing(toKrmError(error), seen) ? 'unavailable' : 'stale' }),
    ),
  );
}
