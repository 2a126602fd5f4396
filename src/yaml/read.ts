import { type CST, Composer, type Document, type ErrorCode, Lexer, Parser, isMap, isScalar } from 'yaml';
import { deepFreeze } from '../json/share.js';
import { type JsonMap, MAX_DEPTH } from '../json/value.js';
import { Unreadable, type YamlProblem } from './problem.js';
import { MAX_TEXT_CHARS, toJson, tooDeep } from './to-json.js';

/** A text without the marks that pasting leaves. Its lines are those of the original. */
export interface Cleaned {
  readonly original: string;
  readonly text: string;
  /** How many spaces were taken from the start of each line. */
  readonly indent: number;
}

/** A text that could be read. */
export interface Parsed extends Cleaned {
  readonly root: unknown;
  readonly value: JsonMap;
}

const TABS = 'YAML cannot be indented with tabs. Use spaces.';
const NO_BREAK_SPACE = 'This line has a no-break space. Replace it with an ordinary one.';

// On a line that does not parse, these are a likelier cause than what the parser stumbled over.
const PASTING_MARKS: readonly (readonly [RegExp, string])[] = [
  [/^ *\t/, TABS],
  [/[:-]\u00a0/, NO_BREAK_SPACE],
  [/^ *```/, 'This is a Markdown code fence. Remove the lines that begin with backticks.'],
];

// The parser's own messages can quote the text, which may be a Secret's.
const MESSAGES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: TABS,
  BAD_INDENT: 'This line is not indented like its neighbours, or a bracket is not closed.',
  BAD_DQ_ESCAPE: 'This backslash starts no escape. Double it, or use single quotes.',
  BAD_SCALAR_START: 'Text that begins with this character needs quotes.',
  BLOCK_AS_IMPLICIT_KEY: 'A map cannot start here. Check the indentation, or quote text that holds ": ".',
  MULTILINE_IMPLICIT_KEY: 'A key needs ": " after it, on the same line.',
  MISSING_CHAR: 'A quote, a bracket, a dash or ": " is missing here.',
};

/** Reads one YAML document that holds a map, as kubectl would, or says where and why it cannot. */
export function readYaml(original: string, parse = parseRoot): Parsed | YamlProblem {
  return readText(original, (cleaned) => {
    const root = parse(cleaned.text);
    return { ...cleaned, root, value: deepFreeze(toJson(root)) as JsonMap };
  });
}

/** Cleans a text for `read`, and turns the `Unreadable` that this throws into a problem. */
export function readText<Result>(original: string, read: (cleaned: Cleaned) => Result): Result | YamlProblem {
  if (original.length > MAX_TEXT_CHARS) {
    return { kind: 'syntax', message: 'The text is longer than 3 MiB.', line: 1, column: 1 };
  }
  const cleaned = clean(original);
  try {
    return read(cleaned);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    return { kind: 'syntax', message: error.message, ...positionOf(cleaned, error.offset) };
  }
}

function clean(original: string): Cleaned {
  if (/^\w/.test(original) && !original.includes('\r')) return { original, text: original, indent: 0 };
  const lines = original.replace(/^\ufeff/, '').split(/\r\n?|\n/);
  const indents = lines.map((line) => line.search(/[^ ]/));
  const content = indents.filter((at, index) => at >= 0 && lines[index]?.[at] !== '#');
  const indent = content.reduce((least, at) => Math.min(least, at), content[0] ?? 0);
  const dedent = (line: string, index: number): string => {
    const at = indents[index] ?? -1;
    return line.slice(at < 0 ? indent : Math.min(at, indent));
  };
  return { original, text: lines.map(dedent).join('\n'), indent };
}

/** The documents of a cleaned text, without the empty ones. */
export function parseDocuments(text: string): Document.Parsed[] {
  const documents = composeDocuments(text);
  const error = firstError(text, documents);
  if (error) throw error;
  return documents.filter(({ contents }) => contents && !(isScalar(contents) && !contents.source));
}

/** All documents of a cleaned text, with whatever errors they have. */
export function composeDocuments(text: string): Document.Parsed[] {
  return [...new Composer({ schema: 'failsafe', uniqueKeys: false }).compose(tokensOf(text))];
}

/** The first error in the documents of a text, in words that quote none of it. */
export function firstError(text: string, documents: readonly Document.Parsed[]): Unreadable | undefined {
  const [error] = documents.flatMap(({ errors }) => errors);
  if (!error) return undefined;
  const [offset] = error.pos;
  const [line = ''] = text.slice(text.lastIndexOf('\n', offset - 1) + 1).split('\n', 1);
  const message = PASTING_MARKS.find(([mark]) => mark.test(line))?.[1] ?? MESSAGES[error.code];
  return new Unreadable(message ?? 'This is not valid YAML. Check the indentation and the quotes.', offset);
}

/** The map that a cleaned text holds. */
export function parseRoot(text: string): unknown {
  const [first, second] = parseDocuments(text);
  if (second)
    throw new Unreadable('The text holds several documents. Keep only this object.', second.range[0]);
  if (!isMap(first?.contents))
    throw new Unreadable('The text must be a map of fields, such as "kind: ConfigMap".');
  return first.contents;
}

/** Parses piece by piece, so that nesting past the limit is refused before it costs time or stack. */
function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    // Copied from a web page, indentation can be no-break spaces, which YAML would take for part of a key.
    if (lexeme.startsWith('\u00a0') && parser.stack.at(-1)?.type !== 'block-scalar') {
      throw new Unreadable(NO_BREAK_SPACE, parser.offset);
    }
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH + 2) throw faultAbove(text, parser.offset) ?? tooDeep(parser.offset);
  }
  yield* parser.end();
}

/** After an open bracket, each line of a long map seems to nest in the one before. The bracket is the cause. */
function faultAbove(text: string, offset: number): Unreadable | undefined {
  const above = text.slice(0, text.lastIndexOf('\n', offset - 2) + 1);
  const error = firstError(above, composeDocuments(above));
  return error && error.offset < above.trimEnd().length ? error : undefined;
}

/** The line and column, in the original, of an offset into the cleaned text. */
export function positionOf({ text, indent }: Cleaned, offset: number): Pick<YamlProblem, 'line' | 'column'> {
  const lines = text.slice(0, offset).split('\n');
  return { line: lines.length, column: indent + (lines.at(-1)?.length ?? 0) + 1 };
}
