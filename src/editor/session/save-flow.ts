import { type Observable, defaultIfEmpty, of, switchMap, takeUntil } from 'rxjs';
import type { Draft } from '../../draft/edit.js';
import { guardedRead } from '../../store/guarded-read.js';
import type { StoreCore } from '../../store/store-core.js';
import { operationOf } from '../../streams/source.js';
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
import { type WriteAnswer, sendPatch } from '../write/send-write.js';
import { explainForDraft, writeOf } from './write-of.js';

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
        const receipt = { sent, version: answer.version };
        return of(owner.conclude(writeAccepted(machine, receipt, answer.warnings)));
      }
      const error = explainForDraft(answer.error, sent);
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
  const options = { ...owner.machine.settings, stillWanted: () => !owner.closed };
  return sendPatch(operationOf(owner.core.port, 'patch'), writeOf(sent), options);
}
