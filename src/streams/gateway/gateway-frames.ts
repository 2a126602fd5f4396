import { KrmError, type KrmErrorCode } from '../../api/error.js';
import {
  type ObjectIdentity,
  type Redaction,
  metadataText,
  withStandIns,
} from '../../api/kubernetes/object.js';
import { MAX_DELAY_MS } from '../../api/options.js';
import { oneLine } from '../../api/kubernetes/status.js';
import { fromPointer } from '../../json/pointer.js';
import { isList, member } from '../../json/value.js';
import type { StreamEvent } from '../events.js';

/** What one event of a gateway says. */
export type GatewayFrame =
  | Exclude<StreamEvent, { type: 'connection' }>
  | { readonly type: 'resync' }
  | { readonly type: 'error'; readonly error: KrmError; readonly terminal: boolean }
  | { readonly type: 'unknown' };

const TERMINAL_CODES: readonly KrmErrorCode[] = [
  'FORBIDDEN',
  'UNAUTHENTICATED',
  'SCOPE_INVALID',
  'SLOW_CONSUMER',
];

/** Decodes the parsed data of one event. Unknown fields are ignored. */
export function decodeGatewayFrame(frame: unknown): GatewayFrame {
  const type = member(frame, 'type');
  switch (type) {
    case 'reset':
    case 'synced':
      return { type };
    case 'added':
    case 'modified': {
      const object: unknown = member(frame, 'object');
      if (!metadataText(object, 'uid') || !metadataText(object, 'name')) {
        throw malformed('an object without a UID or a name');
      }
      // The protocol makes the version optional.
      return {
        type,
        object: withStandIns(object),
        redacted: decodeRedactions(member(frame, 'redacted') ?? []),
      };
    }
    case 'deleted': {
      const identity: unknown = member(frame, 'identity');
      const uid = member(identity, 'uid');
      if (typeof uid !== 'string' || !uid) throw malformed('a deletion without a UID');
      return { type, identity: identity as ObjectIdentity };
    }
    case 'error':
      return decodeError(frame);
    default:
      return { type: 'unknown' };
  }
}

function decodeRedactions(records: unknown): Redaction[] {
  if (!isList(records)) throw malformed('redactions that are not a list');
  return records.map((record) => {
    const [path, rev] = [member(record, 'path'), member(record, 'rev')];
    if (typeof path !== 'string' || !path.startsWith('/') || typeof rev !== 'number') {
      throw malformed('a redaction without a path or a revision');
    }
    return { path: fromPointer(path), rev };
  });
}

function decodeError(frame: unknown): GatewayFrame {
  const [said, message, waitMs] = ['code', 'message', 'retryAfterMs'].map((key) => member(frame, key));
  const terminalCode = TERMINAL_CODES.find((code) => code === said);
  const terminal = terminalCode !== undefined || member(frame, 'terminal') === true;
  if (said === 'RESYNC_REQUIRED' && !terminal) return { type: 'resync' };

  const code = terminalCode ?? (said === 'UPSTREAM_UNAVAILABLE' ? said : 'INTERNAL');
  const text = typeof message === 'string' && message ? message : `The gateway reported ${oneLine(said)}.`;
  const retryAfterMs = typeof waitMs === 'number' && waitMs > 0 ? Math.min(waitMs, MAX_DELAY_MS) : undefined;
  return { type: 'error', error: new KrmError(code, oneLine(text), { retryAfterMs }), terminal };
}

function malformed(what: string): KrmError {
  return new KrmError('BAD_FRAME', `The gateway sent ${what}.`);
}
