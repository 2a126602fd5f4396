import { type Observable, catchError, defer, map, of, switchMap, takeUntil, timeout } from 'rxjs';
import { KrmError, toKrmError } from '../../api/error.js';
import { noAnswerWithin } from '../../api/http/http.js';
import { type KrmObject, isKrmObject } from '../../api/kubernetes/object.js';
import { settleEcho } from '../../draft/echo.js';
import type { Draft } from '../../draft/edit.js';
import { changedEdits } from '../../draft/review.js';
import type { Path } from '../../json/path.js';
import { deepFreeze, share } from '../../json/share.js';
import { type DeepReadonly, MAX_DEPTH, nestsDeeperThan } from '../../json/value.js';
import { type SourcePort, operationOf } from '../../streams/source.js';
import { openConflicts } from '../session/decisions.js';
import { type Editor, sessionOf } from '../editor.js';
import type { Machine } from '../session/machine.js';
import type { SaveOutcome } from '../outcome.js';
import { explainForDraft, writeOf } from '../session/write-of.js';
import { sendPatch } from '../write/send-write.js';
import { refusalStands, verdictOn } from '../write/verdict.js';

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
  operationOf(sessionOf(editor).core.port, 'dryRun', 'preview()');
  return defer(() => {
    const { machine, core, closed$ } = sessionOf(editor);
    return defer(() => dryRun(machine, core.port)).pipe(
      catchError((thrown: unknown) => {
        const error = toKrmError(thrown);
        if (error.code === 'NOT_FOUND') return of({ type: 'unavailable' });
        return of({ type: 'unknown', error });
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

  return sendPatch(operationOf(port, 'dryRun'), writeOf(sent), settings).pipe(
    switchMap((answer): Observable<PreviewOutcome> => {
      if (answer.type === 'accepted') return of(previewed(sent, answer.body, answer.warnings));
      const error = explainForDraft(answer.error, sent);
      if (answer.type === 'unknown') return of({ type: 'unknown', error });
      const verdict = verdictOn(error, settings.precondition);
      if (verdict === 'gone') return of({ type: 'unavailable' });
      if (verdict === 'refused') return of({ type: 'refused', error });
      if (error.httpStatus === 409) return of({ type: 'version-stale' });
      return explainByReading(sent, error, port, settings.timeoutMs);
    }),
  );
}

function previewed(sent: Draft, body: unknown, warnings: readonly string[]): PreviewOutcome {
  const object = share(sent.server, objectFrom(body));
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
  return operationOf(
    port,
    'read',
  )(sent.server).pipe(
    timeout({ first: timeoutMs, with: () => noAnswerWithin(timeoutMs) }),
    map(({ object }): PreviewOutcome => {
      if (object.metadata.uid !== sent.server.metadata.uid) return { type: 'unavailable' };
      return refusalStands(error, writeOf(sent), object)
        ? { type: 'refused', error }
        : { type: 'version-stale' };
    }),
  );
}

function objectFrom(body: unknown): KrmObject {
  if (isKrmObject(body) && !nestsDeeperThan(body, MAX_DEPTH)) return body;
  throw new KrmError('UNEXPECTED_RESPONSE', 'The server answered a preview with no object.');
}
