import { KrmError } from '../../api/error.js';
import type { FakeRequest } from '../request.js';
import { type FieldError, Refusal, forbiddenValue, invalid } from './refusal.js';

/**
 * What a watch with `sendInitialEvents` gets.
 *
 * - `served`: every object, the bookmark that ends them, and then changes, as on a server with a current etcd.
 * - `refused`: a 422, as with the WatchList feature gate off.
 * - `refused-in-stream`: a 200 and then an ERROR event of 500, as on an older etcd.
 */
export type StreamingListSupport = 'served' | 'refused' | 'refused-in-stream';

const SUPPORT: readonly StreamingListSupport[] = ['served', 'refused', 'refused-in-stream'];

/** The annotations of the bookmark that follows a streaming list's last object. */
export const END_OF_LIST = { 'k8s.io/initial-events-end': 'true' };

/** Throws for a value that the `streamingLists` option does not take. */
export function checkStreamingListSupport(support: StreamingListSupport): void {
  if (SUPPORT.includes(support)) return;
  throw new KrmError('INVALID_ARGUMENT', `streamingLists must be one of ${SUPPORT.join(', ')}.`);
}

/** Refuses with a 422 a watch whose streaming parameters are incomplete, or that the server has turned off. */
export function checkStreamingQuery(support: StreamingListSupport, query: FakeRequest['query']): void {
  const { sendInitialEvents, resourceVersionMatch: match } = query;
  const causes: FieldError[] = [];
  const forbid = (field: string, why: string): void => void causes.push(forbiddenValue(field, why));
  if (sendInitialEvents === undefined) {
    if (match) forbid('resourceVersionMatch', 'a watch takes it only with sendInitialEvents');
  } else {
    if (match !== 'NotOlderThan') forbid('resourceVersionMatch', 'sendInitialEvents needs NotOlderThan');
    if (support === 'refused') {
      const why = 'sendInitialEvents is forbidden for watch unless the WatchList feature gate is enabled';
      forbid('sendInitialEvents', why);
    }
  }
  if (causes.length) throw invalid({ group: 'meta.k8s.io', kind: 'ListOptions' }, '', causes);
}

/** What a server on an older etcd says in the stream. */
export function streamingUnavailable(): Refusal {
  return new Refusal(
    500,
    'a watch stream was requested by the client but the required storage feature RequestWatchProgress is disabled',
  );
}
