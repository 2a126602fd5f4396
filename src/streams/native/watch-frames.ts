import { KrmError } from '../../api/error.js';
import { identityOf, isKrmObject, metadataText } from '../../api/kubernetes/object.js';
import { type JsonParser, decodeJson } from '../../api/http/response.js';
import { asStatus, statusError } from '../../api/kubernetes/status.js';
import { member } from '../../json/value.js';
import type { StreamSignal } from '../events.js';

/** What one line of a watch says, and the version that the collection has reached with it. */
export interface WatchFrame {
  readonly type: 'frame';
  readonly signal: StreamSignal;
  readonly version: string;
}

/** Decodes one line of a native watch. An ERROR frame is thrown, so a Status never passes as an object. */
export function decodeFrame(line: string, parse?: JsonParser): WatchFrame {
  const frame = decodeJson(line, parse);
  const type = member(frame, 'type');
  const object: unknown = member(frame, 'object');
  if (type === 'ERROR') {
    const status = asStatus(object);
    throw statusError({ status: status?.code ?? 500, headers: {} }, status, status?.message);
  }
  const version = metadataText(object, 'resourceVersion');
  const signal = signalFor(type, object);
  if (!signal || !version) {
    throw new KrmError('BAD_FRAME', 'The server sent a frame that is not a Kubernetes watch event.');
  }
  return { type: 'frame', signal, version };
}

function signalFor(type: unknown, object: unknown): StreamSignal | undefined {
  if (type === 'BOOKMARK') return { type: 'progress' };
  if (!isKrmObject(object)) return undefined;
  if (type === 'MODIFIED') return { type: 'modified', object };
  if (type === 'ADDED') return { type: 'added', object };
  return type === 'DELETED' ? { type: 'deleted', identity: identityOf(object) } : undefined;
}
