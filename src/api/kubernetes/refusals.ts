import { type JsonMap, isList, isMap, member, textOf } from '../../json/value.js';
import type { Status } from '../error.js';

// Kubernetes has no field for what this file finds out, so it is read from the API server's own wording.
const WEBHOOK_DENIAL = /^admission webhook (?:"[\w.-]{1,253}" )?denied the request/;
const TOO_LARGE =
  /^(?:etcdserver: request is too large|rpc error: code = ResourceExhausted desc = .{0,40}larger than max)/;
const UNDECODABLE_BODY = /^\w+ in version "\w+" cannot be handled as a \w+: /;
const QUOTED_OBJECT = 'Invalid value: ';

/** The words with which the API server begins a webhook's denial. They hold nothing that the webhook wrote. */
export function denialHeading(status: Status | undefined): string | undefined {
  return WEBHOOK_DENIAL.exec(textOf(status, 'message'))?.[0];
}

/** True when an admission webhook refused. It picks the HTTP status too, so that says nothing about the object. */
export function isDenial(status: Status | undefined): boolean {
  return denialHeading(status) !== undefined;
}

/** True for the 500 with which the API server reports that etcd would not take an object of this size. */
export function isTooLargeToStore(status: Status | undefined): boolean {
  return TOO_LARGE.test(textOf(status, 'message'));
}

/** The causes of a Status, as far as they are well formed. */
export function reportedCauses(status: Status | undefined): JsonMap[] {
  const causes = member(status?.details, 'causes');
  return isList(causes) ? causes.filter(isMap) : [];
}

/** Why the server could not decode a body, without the copy of the whole object that comes before it. */
export function decodingError(status: Status | undefined): string | undefined {
  if (isDenial(status)) return undefined;
  const message = textOf(status, 'message');
  const heading = UNDECODABLE_BODY.exec(message)?.[0];
  if (heading) return message.slice(heading.length);
  const cause = textOf(
    reportedCauses(status).find(({ field }) => field === 'patch'),
    'message',
  );
  if (!cause.startsWith(`${QUOTED_OBJECT}"`)) return undefined;
  return cause.slice(endOfQuoted(cause, QUOTED_OBJECT.length) + ': '.length);
}

/** The fields that a decoding error under `fieldValidation=Strict` names, as the server spells them. At most 100. */
export function unknownFields(error: string): string[] {
  if (!error.startsWith('strict decoding error: ')) return [];
  const fields: string[] = [];
  const lead = 'unknown field "';
  for (
    let at = error.indexOf(lead);
    at >= 0 && fields.length < 100;
    at = error.indexOf(lead, endOfQuoted(error, at))
  ) {
    at += lead.length - 1;
    fields.push(unquote(error, at));
  }
  return fields;
}

/** The position after the text that Go quoted from `start` on, or the end of all if the quote never closes. */
export function endOfQuoted(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return Math.min(at + 1, text.length);
}

/** The text that Go quoted from `start` on. */
export function unquote(text: string, start: number): string {
  const quoted = text.slice(start, endOfQuoted(text, start));
  try {
    return JSON.parse(quoted) as string;
  } catch {
    // Go has escapes that JSON lacks, such as \x00.
    return quoted.slice(1, -1);
  }
}
