import { type Observable, defaultIfEmpty, of, switchMap, takeUntil } from 'rxjs';
import { toKrmError } from '../../api/error.js';
import { metadataText } from '../../api/kubernetes/object.js';
import { type TextResponse, tryParse } from '../../api/http/response.js';
import type { Draft } from '../../draft/edit.js';
import { guardedRead } from '../../store/guarded-read.js';
import type { StoreCore } from '../../store/store-core.js';
import {
  type Concluded,
  type Rejection,
  failedPrecondition,
  readEnded,
  readStarted,
  writeAccepted,
  writeRefused,
  writeStarted,
  writeUnknown,
} from './decisions.js';
import type { Machine } from './machine.js';
import type { SaveOutcome } from '../outcome.js';
import { explainRefusal } from '../write/refusal.js';
import { type WriteAnswer, sendWrite } from '../write/send-write.js';
import { patchRequest } from '../write/write-request.js';

/** The owner of a machine, as the requests that move it see it. */
export interface MachineOwner {
  readonly core: StoreCore;
  readonly machine: Machine;
  readonly closed: boolean;
  readonly closed$: Observable<unknown>;
  update(machine: Machine): void;
  /** Updates the machine and announces its outcome. */
  conclude(machine: Concluded): SaveOutcome;
}

/** Writes `sent` now, once, and follows a failed precondition with a guarded read. */
export function writeFlow(owner: MachineOwner, sent: Draft): Observable<SaveOutcome> {
  owner.update(writeStarted(owner.machine, sent));
  return submit(owner, sent).pipe(
    switchMap((answer) => {
      const { machine } = owner;
      if (answer.type === 'accepted') {
        const receipt = { sent, version: writtenVersion(answer) };
        return of(owner.conclude(writeAccepted(machine, receipt, answer.warnings)));
      }
      const error = explainRefusal(answer.error, sent);
      if (failedPrecondition(machine, error)) return readFlow(owner, { sent, error });
      const writeFailed = answer.type === 'unknown' ? writeUnknown : writeRefused;
      return of(owner.conclude(writeFailed(machine, sent, error)));
    }),
  );
}

/** Starts a guarded read. Unlike a write, it is abandoned when the editors close. */
export function readFlow(owner: MachineOwner, rejection?: Rejection): Observable<SaveOutcome> {
  const { draft, settings } = owner.machine;
  owner.update(readStarted(owner.machine));
  return guardedRead(owner.core, draft.server.metadata.uid, settings.timeoutMs, (result) =>
    owner.conclude(readEnded(owner.machine, result, rejection)),
  ).pipe(takeUntil(owner.closed$), defaultIfEmpty<SaveOutcome, SaveOutcome>({ type: 'recovering' }));
}

function submit(owner: MachineOwner, sent: Draft): Observable<WriteAnswer> {
  const { port } = owner.core;
  const { settings } = owner.machine;
  try {
    return sendWrite(port.http, patchRequest(sent, port, settings), settings.timeoutMs, () => !owner.closed);
  } catch (error) {
    return of({ type: 'refused', error: toKrmError(error) });
  }
}

/** The written object is never adopted, since it could overtake a newer event. Only its version is read. */
function writtenVersion({ headers, text }: TextResponse): string | undefined {
  return headers['x-krm-resource-version'] || metadataText(tryParse(text), 'resourceVersion');
}
