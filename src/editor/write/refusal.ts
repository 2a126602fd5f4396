import { type Cause, KrmError } from '../../api/error.js';
import { oneLine } from '../../api/kubernetes/status.js';
import { isSecret } from '../../draft/string-data.js';
import { type Path, type PathSegment, child } from '../../json/path.js';
import { isList, isMap } from '../../json/value.js';
import type { Write } from './write.js';

// "Invalid value: X: why", where X is quoted text, a printed struct or a bare word.
const QUOTED_VALUE =
  /((?:Invalid|Unsupported|Duplicate) value|Not found): (?:"[^"\\]*(?:\\.[^"\\]*)*"|[^\s"]*[{[].*[}\]](?=: |$)|[^\s:]*)/gs;

// All that is safe to repeat about a Secret: the kind of a cause, or who lacks which right.
const ABOUT_A_SECRET =
  /^(?:\w+ value|Not found|Forbidden|Too long|Too many)(?=:|$)|User "[^"]*" cannot \w+ resource "secrets"/;

/** What a write started from, and what it asked for. */
type Sent = Pick<Write, 'server' | 'value'>;

/** The error of a write, with the server's reasons added and the object's content kept out of them. */
export function explainRefusal(error: KrmError, sent: Sent, nameItems = (path: Path) => path): KrmError {
  const { status } = error;
  if (!status) return error;
  const safe = (text: unknown = ''): string =>
    isSecret(sent.server)
      ? (ABOUT_A_SECRET.exec(String(text))?.[0] ?? '')
      : oneLine(
          String(text)
            .replace(QUOTED_VALUE, '$1')
            .replace(/\{\\?".*/s, '…'),
        );

  const reported = isList(status.details?.causes) ? status.details.causes.filter(isMap) : [];
  const all = reported.map(({ field: given, reason, message }): Cause => {
    const field = typeof given === 'string' ? given : '';
    const path = pathOf(sent, field, reason === 'FieldValueRequired');
    return { ...(path && { path: nameItems(path) }), field, message: safe(message) || 'Invalid value' };
  });
  // The server repeats each cause about labels and annotations.
  const causes = [...new Map(all.map((cause) => [JSON.stringify(cause), cause])).values()];
  const detail =
    oneLine(causes.map(({ field, message }) => `${field}: ${message}`).join('; ')) || safe(status.message);
  const message = detail ? `${error.message.slice(0, -1)}: ${detail}` : error.message;
  return new KrmError(error.code, message, { ...(error as object), status, causes });
}

function pathOf(sent: Sent, field: string, mayBeAbsent: boolean): Path | undefined {
  // The server reports a key of stringData under data.
  return (
    (isSecret(sent.server)
      ? follow(sent.value, `.${field.replace(/^data/, 'stringData')}`, false)
      : undefined) ??
    follow(sent.value, `.${field}`, mayBeAbsent) ??
    follow(sent.server, `.${field}`, false)
  );
}

/** The server does not escape dots in keys, so its spelling can be read only against the object. */
function follow(node: unknown, field: string, mayBeAbsent: boolean): Path | undefined {
  if (!field) return [];
  const segments: PathSegment[] = isList(node) ? [...node.keys()] : Object.keys(isMap(node) ? node : {});
  if (mayBeAbsent && !isList(node)) segments.push(...(/[^.[\]]+/.exec(field) ?? []));
  for (const segment of segments as (string | number)[]) {
    const spelling = [`.${segment}`, `[${segment}]`].find((start) => field.startsWith(start));
    const rest = spelling && follow(child(node, segment), field.slice(spelling.length), mayBeAbsent);
    if (rest) return [segment, ...rest];
  }
  return undefined;
}
