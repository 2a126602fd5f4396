import { type Observable, catchError, defer, map, of, switchMap, takeUntil, timeout } from 'rxjs';
import { KrmError, toKrmError } from '../../api/error.js';
import { noAnswerWithin } from '../../api/http/http.js';
import { type KrmObject, isKrmObject } from '../../api/kubernetes/object.js';
import type { Draft } from '../../draft/draft.js';
import { followServer } from '../../draft/follow-server.js';
import { settle } from '../../draft/settle.js';
import type { Path } from '../../json/path.js';
import { deepFreeze, share } from '../../json/share.js';
import { type DeepReadonly, MAX_DEPTH, nestsDeeperThan } from '../../json/value.js';
import { type SourcePort, operationOf } from '../../streams/source.js';
import { type Editor, sessionOf } from '../editor.js';
import type { SaveOutcome } from '../outcome.js';
import { type SessionState, openConflicts } from '../session/session-state.js';
import { explainForDraft, requestOf, submissionOf } from '../session/write-of.js';
import { sendPatch } from '../write/send-write.js';
import { refusalStands, verdictOn } from '../write/verdict.js';
import type { Write } from '../write/write.js';
import { type EditorHolder, isHolder, withHeld } from './editor-holder.js';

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
 * Asks the server what saving the draft would do. It sends that request as a dry run, so defaults, validation and
 * admission all apply, and nothing changes in the cluster or in the editor. Each subscription sends the draft as it
 * is then. Unsubscribing, or closing the editors, aborts it. It needs a native source.
 *
 * @example
 * ```ts
 * import { type Editor, preview } from 'krm-rx';
 *
 * declare const editor: Editor;
 *
 * preview(editor).subscribe((outcome) => {
 *   if (outcome.type === 'previewed') console.log(outcome.object);
 *   if (outcome.type === 'refused') console.log(outcome.error.causes);
 * });
 * ```
 */
export function preview<T>(editor: Editor<T> | EditorHolder<T>): Observable<PreviewOutcome<T>> {
  if (isHolder(editor)) return defer(() => withHeld(editor, preview));
  operationOf(sessionOf(editor).core.port, 'dryRun', 'preview()');
  return defer(() => {
    const { current, core, closed$ } = sessionOf(editor);
    return defer(() => dryRun(current, core.port)).pipe(
      catchError((thrown: unknown) => {
        const error = toKrmError(thrown);
        if (error.code === 'NOT_FOUND') return of({ type: 'unavailable' });
        return of({ type: 'unknown', error });
      }),
      takeUntil(closed$),
    );
  }) as Observable<PreviewOutcome<T>>;
}

function dryRun(state: SessionState, port: SourcePort): Observable<PreviewOutcome> {
  const { settings, draft: sent } = state;
  if (state.removed) return of({ type: 'unavailable' });
  if (openConflicts(state).length > 0) return of({ type: 'draft-conflict' });
  if (sent.edits.length === 0) return of({ type: 'unchanged' });

  const request = requestOf(sent, submissionOf(sent, 0));
  return sendPatch(operationOf(port, 'dryRun'), request, settings).pipe(
    switchMap((answer): Observable<PreviewOutcome> => {
      if (answer.type === 'accepted') return of(previewed(sent, answer.body, answer.warnings));
      const error = explainForDraft(answer.error, sent);
      if (answer.type === 'unknown') return of({ type: 'unknown', error });
      const verdict = verdictOn(error, settings.precondition);
      if (verdict === 'gone') return of({ type: 'unavailable' });
      if (verdict === 'refused') return of({ type: 'refused', error });
      if (error.httpStatus === 409) return of({ type: 'version-stale' });
      return explainByReading(request, error, port, settings.timeoutMs);
    }),
  );
}

function previewed(sent: Draft, body: unknown, warnings: readonly string[]): PreviewOutcome {
  const object = share(sent.server, objectFrom(body));
  const echoed = followServer(sent, { server: object, redacted: sent.redacted });
  const { notKept } = settle(echoed, submissionOf(sent, 0), [object], {
    lateTyping: 'keep',
    dropNotKept: true,
  });
  return { type: 'previewed', object, notKept: deepFreeze(notKept), warnings };
}

/** A failed JSON Patch test looks like any other 422 without causes. The answer stays out of the store. */
function explainByReading(
  request: Write,
  error: KrmError,
  port: SourcePort,
  timeoutMs: number,
): Observable<PreviewOutcome> {
  const read = operationOf(port, 'read');
  return read(request.server).pipe(
    timeout({ first: timeoutMs, with: () => noAnswerWithin(timeoutMs) }),
    map(({ object }): PreviewOutcome => {
      if (object.metadata.uid !== request.server.metadata.uid) return { type: 'unavailable' };
      return refusalStands(error, request, object) ? { type: 'refused', error } : { type: 'version-stale' };
    }),
  );
}

function objectFrom(body: unknown): KrmObject {
  if (isKrmObject(body) && !nestsDeeperThan(body, MAX_DEPTH)) return body;
  throw new KrmError('UNEXPECTED_RESPONSE', 'The server answered a preview with no object.');
}
