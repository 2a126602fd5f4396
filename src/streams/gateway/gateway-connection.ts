import {
  type Observable,
  type OperatorFunction,
  concatWith,
  defer,
  filter,
  map,
  mergeMap,
  throwError,
  timeout,
} from 'rxjs';
import { KrmError } from '../../api/error.js';
import { HEARTBEAT_MS, PROTOCOL_HEADER, PROTOCOL_VERSION } from '../../api/gateway-protocol.js';
import { type Http, getRequest } from '../../api/http/http.js';
import { decodeJson } from '../../api/http/response.js';
import { readServerSentEvents } from '../../api/framing/sse.js';
import { oneLine } from '../../api/kubernetes/status.js';
import type { TransportEvent } from '../../api/http/transport.js';
import { member } from '../../json/value.js';
import { type StreamEvent, connectionEvent } from '../events.js';
import { type GatewayFrame, decodeGatewayFrame } from './gateway-frames.js';

/** One connection to a gateway. It fails when it ends, or can no longer be trusted to be complete. */
export function connectOnce(http: Http, streamURL: string): Observable<StreamEvent> {
  return http(getRequest('watch', streamURL, 'text/event-stream')).pipe(
    failOnMissedHeartbeats,
    filter(isBodyOfStream),
    readServerSentEvents(),
    map((data) => decodeJson(data)),
    failOnGap,
    map(decodeGatewayFrame),
    followSnapshots(),
    concatWith(throwError(() => new KrmError('DISCONNECTED', 'The gateway ended the stream.'))),
  );
}

function failOnMissedHeartbeats(response$: Observable<TransportEvent>): Observable<TransportEvent> {
  // One late heartbeat is forgiven.
  const limitMs = 2 * HEARTBEAT_MS + 5000;
  const silent = (): KrmError =>
    new KrmError('TIMEOUT', `The gateway sent nothing for ${limitMs / 1000} s. A proxy may be buffering it.`);
  return response$.pipe(timeout({ each: limitMs, with: () => throwError(silent) }));
}

/** Lets the body through, and throws at a head that is not a gateway's. */
function isBodyOfStream(event: TransportEvent): event is string {
  if (typeof event === 'string') return true;
  // Another origin's page sees this header only if the gateway exposes it, so its absence proves nothing.
  const version = event.headers[PROTOCOL_HEADER] ?? PROTOCOL_VERSION;
  if (version !== PROTOCOL_VERSION) {
    const message = `The gateway speaks protocol version ${oneLine(version)}, and this client version ${PROTOCOL_VERSION}.`;
    throw new KrmError('UNEXPECTED_RESPONSE', message);
  }
  if (/^text\/event-stream\b/i.test(event.headers['content-type'] ?? '')) return false;
  const message = `Expected a gateway's event stream but got another answer. For the Kubernetes API, use nativeSource.`;
  throw new KrmError('UNEXPECTED_RESPONSE', message);
}

function failOnGap(frames$: Observable<unknown>): Observable<unknown> {
  return frames$.pipe(
    map((frame, index) => {
      if (member(frame, 'seq') === index + 1) return frame;
      throw new KrmError('BAD_FRAME', `The gateway's events have a gap: number ${index + 1} did not come.`);
    }),
  );
}

/** Passes frames on as stream events, with the connection's state around each snapshot. */
function followSnapshots(): OperatorFunction<GatewayFrame, StreamEvent> {
  return (frames$) =>
    defer(() => {
      let status: 'connecting' | 'syncing' | 'live' = 'connecting';
      let snapshotDue = true;
      const enter = (next: typeof status): StreamEvent[] => {
        if (next === status) return [];
        status = next;
        return [connectionEvent(status)];
      };

      return frames$.pipe(
        mergeMap((frame): StreamEvent[] => {
          if (frame.type === 'unknown') return [];
          if (frame.type === 'error') return end(frame.error, frame.terminal);
          if (frame.type === 'resync') {
            snapshotDue = true;
            return enter('syncing');
          }
          // A connection starts a snapshot whatever comes first, so that nothing stale outlives it.
          const events: StreamEvent[] =
            snapshotDue || frame.type === 'reset' ? [...enter('syncing'), { type: 'reset' }] : [];
          snapshotDue = false;
          if (frame.type !== 'reset') events.push(frame);
          return frame.type === 'synced' ? [...events, ...enter('live')] : events;
        }),
      );
    });
}

/** What is thrown is retried. The gateway's word that an error is final stands, unless a sign-in can mend it. */
function end(error: KrmError, terminal: boolean): StreamEvent[] {
  if (!terminal || error.code === 'UNAUTHENTICATED') throw error;
  return [{ type: 'connection', state: { status: 'terminal', error } }];
}
