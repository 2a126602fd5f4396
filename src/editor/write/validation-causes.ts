import type { Cause, Status } from '../../api/error.js';
import { reportedCauses, unquote } from '../../api/kubernetes/refusals.js';
import { type Path, child, readPath } from '../../json/path.js';
import { isMap, textOf } from '../../json/value.js';
import { type Sent, findField } from './find-field.js';

const MAX_CAUSES = 1000;

// For these maps the server names no key, but quotes the key or the value at fault.
const REPORTED_WHOLE = /(?:^|\.)(?:labels|annotations|matchLabels|nodeSelector|selector|requests)$/;
const QUOTING = 'Invalid value: "';

/** The causes that a Status lists, each on the narrowest field that can be told. Their messages are still the server's. */
export function validationCauses(status: Status, sent: Sent): Cause[] {
  // The server repeats each cause about labels and annotations.
  const distinct = new Map(reportedCauses(status).map((cause) => [JSON.stringify(cause), cause]));
  return [...distinct.values()].slice(0, MAX_CAUSES).flatMap((cause): Cause[] => {
    const message = textOf(cause, 'message');
    // Go prints the object's root as <nil>. A rule on the root reports there, and so does this aside.
    const field = cause.field === '<nil>' ? '' : textOf(cause, 'field');
    if (!field && message.includes('some validation rules were not checked')) return [];

    const path = findField(sent, field, cause.reason === 'FieldValueRequired');
    const entries = entriesAtFault(sent, { field, message }, path);
    if (entries.length > 0) return entries.map((entry) => ({ path: entry, field, message }));
    return [{ ...(path && { path }), field, message }];
  });
}

function entriesAtFault(sent: Sent, { field, message }: Cause, path: Path | undefined): Path[] {
  if (path && REPORTED_WHOLE.test(field) && message.startsWith(QUOTING)) {
    const quoted = unquote(message, QUOTING.length - 1);
    const entries = writtenEntries(sent, path).filter((entry) =>
      [entry.path.at(-1), entry.text].includes(quoted),
    );
    return entries.map((entry) => entry.path);
  }
  const limit = /^Too long: \D*(\d+) bytes$/.exec(message)?.[1];
  if (!limit) return [];
  // The limit of a ConfigMap or Secret is on all its values together, and a ConfigMap reports it at `[]`.
  const maps =
    field === '[]' || field === 'data' ? [['data'], ['binaryData'], ['stringData']] : path && [path];
  const written = (maps ?? []).flatMap((map) => writtenEntries(sent, map));
  const culprits = written.length === 1 ? written : written.filter(({ text }) => text.length > Number(limit));
  return culprits.map((entry) => entry.path);
}

/** The texts that a write brings to one map. */
function writtenEntries({ server, value }: Sent, path: Path): { path: Path; text: string }[] {
  const [before, after] = [readPath(server, path), readPath(value, path)];
  return Object.entries(isMap(after) ? after : {}).flatMap(([key, text]) =>
    typeof text === 'string' && text !== child(before, key) ? [{ path: [...path, key], text }] : [],
  );
}
