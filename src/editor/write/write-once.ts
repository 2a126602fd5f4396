import { AsyncSubject, type Observable, map } from 'rxjs';
import type { KrmError } from '../../api/error.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { type Scope, holdsSecrets } from '../../api/kubernetes/scope.js';
import type { WriteReceipt } from '../../streams/writes.js';
import { explainRefusal } from './refusal.js';
import { type WriteAnswer, sendWrite } from './send-write.js';

/** Sends a write now and returns a replay of its outcome, so that no subscriber can repeat or cancel it. */
export function writeOnce<Outcome>(
  prepare: () => Observable<WriteReceipt>,
  timeoutMs: number,
  conclude: (answer: WriteAnswer) => Outcome,
): Observable<Outcome> {
  const replay$ = new AsyncSubject<Outcome>();
  sendWrite(prepare, timeoutMs).pipe(map(conclude)).subscribe(replay$);
  return replay$.asObservable();
}

/** `explainRefusal` for a write without a draft. What is sent as a Secret is guarded as one, whatever its kind. */
export function explainFor(error: KrmError, object: KrmObject, scope: Scope): KrmError {
  const sent = holdsSecrets(scope) ? { ...object, apiVersion: 'v1', kind: 'Secret' } : object;
  const nothing = { apiVersion: sent.apiVersion, kind: sent.kind } as KrmObject;
  return explainRefusal(error, { server: nothing, value: sent });
}
