import type { KrmError } from '../../api/error.js';
import { isDenial } from '../../api/kubernetes/refusals.js';
import { backoffMs } from '../../streams/operators/backoff.js';
import type { Settings } from '../options.js';
import { verdictOn } from '../write/verdict.js';
import type { CommitOutcome } from './commit.js';

/** An attempt to save what was last typed, and how the attempts before it have gone. */
export interface Retry {
  readonly delayMs: number;
  readonly failures: number;
  /** Those of the failures that were refusals which may not last. */
  readonly refusals: number;
}

const MAX_REFUSALS = 3;

/** The attempt that follows an outcome, or `undefined` where only the person can take things further. */
export function retryAfter(
  last: Retry,
  outcome: CommitOutcome<unknown>,
  settings: Settings,
  attended: boolean,
): Retry | undefined {
  if (outcome.type === 'committed' || outcome.type === 'unchanged') return undefined;
  if (!attended && (outcome.type === 'draft-conflict' || outcome.type === 'unavailable')) return undefined;
  const error = 'error' in outcome ? outcome.error : undefined;
  const failures = last.failures + 1;
  const delayMs = Math.max(backoffMs(failures, 0), error?.retryAfterMs ?? 0);
  if (outcome.type !== 'refused' || ['RATE_LIMITED', 'TIMEOUT'].includes(outcome.error.code)) {
    return { ...last, delayMs, failures };
  }
  const isWorthIt = mayPass(outcome.error, settings) && last.refusals < MAX_REFUSALS;
  return isWorthIt ? { delayMs, failures, refusals: last.refusals + 1 } : undefined;
}

/**
 * An API server that is starting answers 403 until it has loaded its roles. And a failed field guard looks like a
 * refusal, if the field was changed back before the read.
 */
function mayPass(error: KrmError, { precondition }: Settings): boolean {
  return (
    (error.httpStatus === 403 && !isDenial(error.status)) || verdictOn(error, precondition) === 'maybe-stale'
  );
}
