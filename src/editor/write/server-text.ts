import { endOfQuoted } from '../../api/kubernetes/refusals.js';

const MAX_CHARS = 4000;

// All that is repeated about a Secret: fixed words of the API server, or who lacks which right.
const KIND_OF_CAUSE =
  /^(?:(?:Invalid|Unsupported|Duplicate|Required) value|Not found|Forbidden|Too long|Too many)(?=:|$)/;
const MISSING_RIGHT = /User "[^"]*" cannot \w+ resource "secrets"/;

/** Text of the server on one line. Past 4,000 characters it ends with its last whole word and an ellipsis. */
export function readable(text: string): string {
  const line = text
    .slice(0, MAX_CHARS)
    .replace(/\p{Cc}+/gu, ' ')
    .trim();
  if (text.length <= MAX_CHARS) return line;
  const lastSpace = line.lastIndexOf(' ');
  return `${lastSpace > MAX_CHARS / 2 ? line.slice(0, lastSpace) : line} …`;
}

/** As much of a message about a Secret as is sure to hold none of its values. */
export function aboutASecret(text: string): string {
  if (text.endsWith('field is immutable when `immutable` is set')) {
    return 'Forbidden: the Secret is immutable. Delete it and create it again to change its data';
  }
  if (text.startsWith('The patch touches ')) return 'the gateway does not let a withheld value be written';
  const kind = KIND_OF_CAUSE.exec(text)?.[0];
  if (kind && text.endsWith(': field is immutable')) return `${kind}: field is immutable`;
  if (kind && text.endsWith(' 1048576 bytes')) return `${kind}: a Secret holds at most 1 MiB`;
  return kind ?? MISSING_RIGHT.exec(text)?.[0] ?? '';
}

/** A message without what it quotes of the object: `Invalid value: "x": why` becomes `Invalid value: why`. */
export function withoutValues(text: string): string {
  const lead = /(?:(?:Invalid|Unsupported|Duplicate) value|Not found)(?=: )/g;
  const endOfStructs = /[}\]]$/.test(text)
    ? text.length
    : Math.max(text.lastIndexOf('}: '), text.lastIndexOf(']: ')) + 1;
  let kept = '';
  let from = 0;
  while (lead.test(text)) {
    kept += text.slice(from, lead.lastIndex);
    from = lead.lastIndex = endOfValue(text, lead.lastIndex + ': '.length, endOfStructs);
  }
  kept += text.slice(from);
  const embeddedJson = kept.search(/\{\\?"[^"]{0,253}":/);
  return embeddedJson < 0 ? kept : `${kept.slice(0, embeddedJson)}…`;
}

/** A value is quoted text, a printed struct or a bare word. A struct may hold anything, so it runs to the last bracket. */
function endOfValue(text: string, start: number, endOfStructs: number): number {
  if (text[start] === '"') return endOfQuoted(text, start);
  const word = /[^\s:]*/y;
  word.lastIndex = start;
  const [found = ''] = word.exec(text) ?? [];
  if (!/[{[]/.test(found)) return start + found.length;
  return endOfStructs > start ? endOfStructs : text.length;
}
