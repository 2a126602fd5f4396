import { type ScalarTag, type Tags, stringify } from 'yaml';
import type { Json } from '../json/value.js';
import { isAmbiguous } from './scalars.js';

// What a text area would alter, or Go's reader takes for a line break or refuses.
const NEEDS_ESCAPE = /[^\n\P{Cc}]|[\u00a0\u2028\u2029\ufeff\ufffe\uffff]|\p{Cs}/u;

// A block cannot show white space alone, or on its last line, in a way that every reader agrees on.
const AWKWARD_BLOCK = /^\s*$|\n[^\S\n]+\n*$/;

function needsQuotes(value: unknown): boolean {
  if (typeof value !== 'string') return false;
  const block = value.includes('\n');
  // Tabs are common in files, and safe inside a block.
  const escapes = NEEDS_ESCAPE.test(block ? value.replaceAll('\t', '') : value);
  return escapes || (block ? AWKWARD_BLOCK.test(value) : isAmbiguous(value));
}

function quoted(value: unknown): string {
  return JSON.stringify(value).replace(
    new RegExp(NEEDS_ESCAPE, 'gu'),
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

const STRING = { tag: 'tag:yaml.org,2002:str', default: true, resolve: (text: string) => text };

const quotedString: ScalarTag = { ...STRING, identify: needsQuotes, stringify: ({ value }) => quoted(value) };

/** A block whose first line is empty or indented has to say how far it is indented itself. */
const blockWithIndent: ScalarTag = {
  ...STRING,
  identify: (value) =>
    typeof value === 'string' && /^\s/.test(value) && value.includes('\n') && !needsQuotes(value),
  stringify({ value }, { implicitKey, indent }) {
    const text = String(value);
    if (implicitKey) return quoted(text);
    const ending = text.endsWith('\n\n') ? '+' : text.endsWith('\n') ? '' : '-';
    return `|2${ending}\n${text.replace(/\n$/, '').replace(/^(?=.)/gm, indent)}`;
  },
};

/** YAML in kubectl's layout, from which kubectl reads the same value back. */
export function printYaml(value: Json): string {
  return stringify(value, {
    customTags: (tags: Tags) => [quotedString, blockWithIndent, ...tags],
    aliasDuplicateObjects: false,
    indentSeq: false,
    lineWidth: 0,
    doubleQuotedAsJSON: true,
  });
}
