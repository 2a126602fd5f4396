import { KrmError } from '../../api/error.js';
import { identityOf, isKrmObject, metadataText } from '../../api/kubernetes/object.js';
import { parseJson } from '../../api/http/response.js';
import { asStatus, statusError } from '../../api/kubernetes/status.js';
import { member } from '../../json/value.js';
import type { StreamEvent } from '../events.js';
import type { Collection } from './collection.js';
import { without } from './omit.js';

/** What one line of a watch says, and the version that the collection has reached with it. */
export type WatchFrame =
  | { readonly type: 'change'; readonly event: StreamEvent; readonly version: string }
  | { readonly type: 'bookmark'; readonly endsSnapshot: boolean; readonly version: string };

const INITIAL_EVENTS_END = 'k8s.io/initial-events-end';

/** Decodes one line of a native watch. An ERROR frame is thrown, so a Status never passes as an object. */
export function decodeFrame(line: string, { parseFrame, omit }: Collection): WatchFrame {
  const frame = parseJson(line, parseFrame);
  const type = member(frame, 'type');
  const object: unknown = member(frame, 'object');
  if (type === 'ERROR') {
    const status = asStatus(object);
    throw statusError({ status: status?.code ?? 500, headers: {} }, status, status?.message);
  }
  const version = metadataText(object, 'resourceVersion');
  if (version && type === 'BOOKMARK') {
    const annotations = member(member(object, 'metadata'), 'annotations');
    return { type: 'bookmark', endsSnapshot: member(annotations, INITIAL_EVENTS_END) === 'true', version };
  }
  const event = eventFor(type, without(object, omit));
  if (version && event) return { type: 'change', event, version };
  throw new KrmError('BAD_FRAME', 'The watch sent a frame that is not a Kubernetes watch event.');
}

function eventFor(type: unknown, object: unknown): StreamEvent | undefined {
  if (!isKrmObject(object)) return undefined;
  if (type === 'MODIFIED') return { type: 'modified', object };
  if (type === 'ADDED') return { type: 'added', object };
  return type === 'DELETED' ? { type: 'deleted', identity: identityOf(object) } : undefined;
}
