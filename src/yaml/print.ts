import { type ScalarTag, type Tags, stringify } from 'yaml';
import type { Json } from '../json/value.js';
import { isAmbiguous } from './scalars.js';

// What a text area would alter, or Go's reader takes for a line break or refuses.
const NEEDS_ESCAPE = /[^\n\P{Cc}]|[\u00a0\u2028\u2029\ufeff\ufffe\uffff]|\p{Cs}/u;

// A block cannot show white space at its start or on its last line in a way that every reader agrees on.
const AWKWARD_BLOCK = /^\s|\n[^\S\n]+\n*$/;

function needsQuotes(value: unknown): boolean {
  if (typeof value !== 'string') return false;
  const block = value.includes('\n');
  // Tabs are common in files, and safe inside a block.
  const escapes = NEEDS_ESCAPE.test(block ? value.replaceAll('\t', '') : value);
  return escapes || (block ? AWKWARD_BLOCK.test(value) : isAmbiguous(value));
}

const quotedString: ScalarTag = {
  tag: 'tag:yaml.org,2002:str',
  default: true,
  identify: needsQuotes,
  resolve: (text) => text,
  stringify: ({ value }) =>
    JSON.stringify(value).replace(
      new RegExp(NEEDS_ESCAPE, 'gu'),
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    ),
};

/** YAML in kubectl's layout, from which kubectl reads the same value back. */
export function printYaml(value: Json): string {
  return stringify(value, {
    customTags: (tags: Tags) => [quotedString, ...tags],
    aliasDuplicateObjects: false,
    indentSeq: false,
    lineWidth: 0,
    doubleQuotedAsJSON: true,
  });
}
