import { KrmError, type Status } from '../../api/error.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { statusError } from '../../api/kubernetes/status.js';
import type { ResponseHead } from '../../api/http/transport.js';
import { fromPointer } from '../../json/pointer.js';
import { isList, member } from '../../json/value.js';
import { fixedWords } from './fixed-words.js';
import { type Withheld, project } from './project.js';
import type { View } from './view.js';

// A webhook can put any text in a reason, so only the reasons that Kubernetes defines pass.
const REASONS = new Set(
  `Unauthorized Forbidden NotFound AlreadyExists Conflict Gone Invalid ServerTimeout Timeout TooManyRequests
  BadRequest MethodNotAllowed NotAcceptable RequestEntityTooLarge UnsupportedMediaType InternalError Expired
  ServiceUnavailable`.split(/\s+/),
);

const CAUSES = new Map([
  ['FieldValueNotFound', 'Not found'],
  ['FieldValueRequired', 'Required value'],
  ['FieldValueDuplicate', 'Duplicate value'],
  ['FieldValueInvalid', 'Invalid value'],
  ['FieldValueNotSupported', 'Unsupported value'],
  ['FieldValueForbidden', 'Forbidden'],
  ['FieldValueTooLong', 'Too long'],
  ['FieldValueTooMany', 'Too many'],
  ['FieldValueTypeInvalid', 'Invalid value'],
]);

// Each cause is compared with each withheld value, and a writer can make very many of both.
const MAX_CAUSES = 100;

/** A refusal that the cluster made. It goes to the caller and never to a log, since it can quote the object. */
export class ClusterRefusal extends KrmError {}

/**
 * A refusal by the cluster, to be passed on. Any message can quote a value, so under a view that redacts only the
 * code, the reason and Retry-After are kept.
 *
 * @param written - The object of a refused write. With it, the names of the fields at fault and `fixedWords` pass
 * too.
 */
export function clusterRefusal(
  head: ResponseHead,
  said: Status | undefined,
  view: View,
  written?: KrmObject,
): ClusterRefusal {
  const code = head.status;
  const summary = statusError(head);
  const verbatim = view.redacted.length === 0 && typeof said?.message === 'string';
  const kept: Status = verbatim
    ? said
    : {
        ...(REASONS.has(said?.reason ?? '') && { reason: said?.reason }),
        ...(written && { details: { causes: fieldsAtFault(said, project(written, view).withheld) } }),
        ...(written && fixedWords(said)),
      };
  const message = kept.message ?? summary.message;
  const status = { ...kept, kind: 'Status', apiVersion: 'v1', status: 'Failure', code, message };
  return new ClusterRefusal(summary.code, message, {
    httpStatus: code,
    status,
    retryAfterMs: summary.retryAfterMs,
  });
}

function fieldsAtFault(
  said: Status | undefined,
  withheld: readonly Withheld[],
): Record<string, string | undefined>[] {
  // The keys inside a withheld value are part of it, so a field's name stops where that value begins.
  const starts = withheld
    .filter(({ value }) => typeof value === 'object')
    .map(({ pointer }) => fromPointer(pointer).join('.'));
  const causes = member(said?.details, 'causes');
  return (isList(causes) ? causes.slice(0, MAX_CAUSES) : []).flatMap((cause) => {
    const [field, stated] = [member(cause, 'field'), member(cause, 'reason')];
    if (typeof field !== 'string') return [];
    const dotted = field.replaceAll('[', '.').replaceAll(']', '');
    const reason = typeof stated === 'string' && CAUSES.has(stated) ? stated : 'FieldValueInvalid';
    return {
      reason,
      field: starts.find((start) => dotted[start.length] === '.' && dotted.startsWith(start)) ?? field,
      message: CAUSES.get(reason),
    };
  });
}
