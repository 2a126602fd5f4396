import { type Observable, catchError, defer, map, of, switchMap, takeUntil, timeout } from 'rxjs';
import { KrmError, toKrmError } from '../../api/error.js';
import { getRequest, noAnswerWithin } from '../../api/http/http.js';
import { type KrmObject, isKrmObject } from '../../api/kubernetes/object.js';
import { decodeJson, jsonBody } from '../../api/http/response.js';
import { withQuery } from '../../api/kubernetes/urls.js';
import { settleEcho } from '../../draft/echo.js';
import type { Draft } from '../../draft/edit.js';
import { changedEdits } from '../../draft/review.js';
import type { Path } from '../../json/path.js';
import { deepFreeze, share } from '../../json/share.js';
import type { DeepReadonly } from '../../json/value.js';
import type { SourcePort } from '../../streams/source.js';
import { failedPrecondition, openConflicts } from '../session/decisions.js';
import { type Editor, sessionOf } from '../editor.js';
import { guardsHold } from '../write/field-guards.js';
import type { Machine } from '../session/machine.js';
import type { SaveOutcome } from '../outcome.js';
import { explainRefusal } from '../write/refusal.js';
import { sendWrite } from '../write/send-write.js';
import { patchRequest } from '../write/write-request.js';

/**
 * What a dry run showed. The outcomes that it shares with `save()` say how a save would have ended, and
 * `unknown` that the server gave no verdict. Nothing is ever written.
 */
export type PreviewOutcome<T = KrmObject> =
  /** `object` is what a save would store. What it would leave as it is keeps its identity. */
  | {
      readonly type: 'previewed';
      readonly object: DeepReadonly<T>;
      readonly notKept: readonly Path[];
      readonly warnings: readonly string[];
    }
  | Extract<
      SaveOutcome,
      { type: 'unchanged' | 'draft-conflict' | 'version-stale' | 'unavailable' | 'refused' | 'unknown' }
    >;

/**
 * Asks the server what saving the draft would do, and changes nothing, in the cluster or in the editor. Each
 * subscription sends the draft as it is then, and unsubscribing aborts it. It needs a native source.
 */
export function preview<T>(editor: Editor<T>): Observable<PreviewOutcome<T>> {
  // A save endpoint that did not know the parameter would really write.
  if (sessionOf(editor).core.port.protocol !== 'native') {
    throw new KrmError('INVALID_ARGUMENT', 'preview() needs a native source.');
  }
  return defer(() => {
    const { machine, core, closed$ } = sessionOf(editor);
    return defer(() => dryRun(machine, core.port)).pipe(
      catchError((thrown: unknown) => {
        const error = toKrmError(thrown);
        if (error.code === 'NOT_FOUND') return of({ type: 'unavailable' });
        return of({ type: error.code === 'UNSAFE_INTEGER' ? 'refused' : 'unknown', error });
      }),
      takeUntil(closed$),
    );
  }) as Observable<PreviewOutcome<T>>;
}

function dryRun(machine: Machine, port: SourcePort): Observable<PreviewOutcome> {
  const { settings } = machine;
  const sent = { ...machine.draft, edits: changedEdits(machine.draft) };
  if (machine.removed) return of({ type: 'unavailable' });
  if (openConflicts(machine).length > 0) return of({ type: 'draft-conflict' });
  if (sent.edits.length === 0) return of({ type: 'unchanged' });

  const request = patchRequest(sent, port, settings);
  const url = withQuery(request.url, { dryRun: 'All' });
  return sendWrite(port.http, { ...request, url }, settings.timeoutMs).pipe(
    switchMap((answer): Observable<PreviewOutcome> => {
      if (answer.type === 'accepted') return of(previewed(sent, answer.text, answer.warnings));
      const error = explainRefusal(answer.error, sent);
      if (answer.type === 'unknown' || error.code === 'NOT_FOUND') throw error;
      if (!failedPrecondition(machine, error)) return of({ type: 'refused', error });
      if (error.httpStatus === 409) return of({ type: 'version-stale' });
      return explainByReading(sent, error, port, settings.timeoutMs);
    }),
  );
}

function previewed(sent: Draft, text: string, warnings: readonly string[]): PreviewOutcome {
  const object = share(sent.server, objectFrom(decodeJson(text)));
  const { notKept } = settleEcho({ ...sent, server: object }, sent, object, 'keep');
  return { type: 'previewed', object, notKept: deepFreeze(notKept), warnings };
}

/** A failed JSON Patch test looks like any other 422 without causes. The answer stays out of the store. */
function explainByReading(
  sent: Draft,
  error: KrmError,
  port: SourcePort,
  timeoutMs: number,
): Observable<PreviewOutcome> {
  return port.http(getRequest('read', port.objectURL(sent.server.metadata))).pipe(
    jsonBody,
    timeout({ first: timeoutMs, with: () => noAnswerWithin(timeoutMs) }),
    map(objectFrom),
    map((object): PreviewOutcome => {
      if (object.metadata.uid !== sent.server.metadata.uid) return { type: 'unavailable' };
      return guardsHold(sent, object) ? { type: 'refused', error } : { type: 'version-stale' };
    }),
  );
}

function objectFrom(body: unknown): KrmObject {
  if (isKrmObject(body)) return body;
  throw new KrmError('UNEXPECTED_RESPONSE', 'The server answered a preview with no object.');
}
