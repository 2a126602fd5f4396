import { type Cause, KrmError, type Status } from '../../api/error.js';
import { decodingError, denialHeading, isDenial } from '../../api/kubernetes/refusals.js';
import { textOf } from '../../json/value.js';
import { isSecret } from '../../draft/string-data.js';
import type { Path } from '../../json/path.js';
import { decodingCauses } from './decoding-causes.js';
import type { Sent } from './find-field.js';
import { aboutASecret, readable, withoutValues } from './server-text.js';
import { validationCauses } from './validation-causes.js';

interface Reasons {
  readonly causes: readonly Cause[];
  /** What the error's message goes on to say. */
  readonly detail: string;
}

/**
 * The error of a write, with the server's reasons added and the object's content kept out of them.
 * `nameItems` may turn the list indexes in a cause's path into selectors.
 */
export function explainRefusal(error: KrmError, sent: Sent, nameItems = (path: Path) => path): KrmError {
  const { code, status, httpStatus, retryAfterMs } = error;
  if (!status && error.causes.length === 0) return error;
  const { causes, detail } = status ? reasonsIn(status, sent) : { causes: error.causes, detail: '' };
  const named = causes.map((cause) => (cause.path ? { ...cause, path: nameItems(cause.path) } : cause));
  const message = detail ? `${error.message.replace(/\.$/, '')}: ${detail}` : error.message;
  return new KrmError(code, message, { httpStatus, retryAfterMs, status, causes: named, cause: error.cause });
}

function reasonsIn(status: Status, sent: Sent): Reasons {
  const secret = isSecret(sent.server);
  const safe = (text: string): string => readable(secret ? aboutASecret(text) : withoutValues(text));

  const undecodable = decodingError(status);
  if (undecodable !== undefined) {
    const causes = decodingCauses(undecodable, sent);
    if (causes.length > 0) return { causes, detail: summary(causes) };
    const message = safe(undecodable) || 'Invalid value';
    return { causes: status.code === 400 ? [] : [{ field: 'patch', message }], detail: message };
  }

  // A denial is written for people, so it is passed on whole. About a Secret, even its fields may be values.
  const denied = isDenial(status);
  const causes = validationCauses(status, sent)
    .filter(({ path }) => path !== undefined || !(denied && secret))
    .map((cause) => {
      const whole = !secret && !cause.field && cause.message.startsWith('ValidatingAdmissionPolicy ');
      return { ...cause, message: (whole ? readable : safe)(cause.message) || 'Invalid value' };
    });
  const message = textOf(status, 'message');
  if (denied) return { causes, detail: secret ? (denialHeading(status) ?? '') : readable(message) };
  return { causes, detail: summary(causes) || safe(message) };
}

function summary(causes: readonly Cause[]): string {
  const lines = causes.map(({ field, message }) => (field ? `${field}: ${message}` : message));
  return readable([...new Set(lines)].join('; '));
}
