/** Scalars without quotes, and the value that kubectl reads from each. */
export const plainScalars = [
  ['0644', 420], ['0o17', 15], ['0x1F', 31], ['0b101', 5], ['-0b11', -3], ['-0x10', -16], ['+12', 12], ['08', 8],
  ['1_000', 1000], ['1_', 1], ['1.50', 1.5], ['1.', 1], ['.5', 0.5], ['-.5', -0.5], ['123e4', 1230000], ['1e-7', 1e-7],
  ['.5_0', 0.5], ['._5', '._5'], ['1e999', '1e999'], ['0x', '0x'], ['1.2.3', '1.2.3'], ['500m', '500m'], ['_1', '_1'],
  ['yes', true], ['Y', true], ['on', true], ['TRUE', true], ['no', false], ['n', false], ['Off', false],
  ['yES', 'yES'], ['tRUE', 'tRUE'], ['nULL', 'nULL'], ['2024-01-01', '2024-01-01'],
  ['2024-01-01T10:00:00Z', '2024-01-01T10:00:00Z'], ['12:30', '12:30'], ['=', '='], ['!!str 12', '12'],
  ['!!binary aGk=', 'hi'], ['!!binary 77u/w6Q=', '\ufeffä'], ['!!binary |\n  aG\n  k=', 'hi'], ['!!float 1', 1], ['!!int "7"', 7],
] as const; // prettier-ignore

/** Strings that a careless printer would turn into something else. */
export const awkwardStrings = [
  ...plainScalars.map(([text]) => text),
  '', ' ', '~', 'null', '<<', '.inf', '.NaN', '-', '- a', '---', '...', 'a: b', 'a #b', '#a', '*a', '&a', '!a', '@a', '`a',
  '%a', '{a}', '[a]', '? a', '|', '>', "'", '"', '\\n', ' a', 'a ', '\ta', 'a\tb', 'a\n', 'a\n\n', '\n', '\na', ' a\nb',
  '\n a\n', '\n\na\n\n', ' \na', '\n \na', '\ta\nb', '\n\ta\n', '  #a\nb', 'a\n b', 'a \nb', 'a\n ', 'a\n\tb\n', 'a\r\nb', 'a\n---\nb', 'a\n#b', '\u0000', '\u007f', '\u0085', '\u00a0a', '\u2028',
  '\ufeff', 'süß 😀', '9007199254740993', '__proto__', 'x'.repeat(200) + ' y',
]; // prettier-ignore

/** Anchors, merge keys and keys that are not text, with what kubectl reads. */
export const structures = {
  text: `base: &base { a: 1, b: 2 }
more: &more { b: 3, c: 4 }
after: { <<: *base, a: 5 }
before: { a: 5, <<: *base }
both: { <<: [*base, *more] }
keys: { on: 1, 0x10: 2, 1.5: 3, "yes": 4 }
folded: >
  one
  two
`,
  value: {
    base: { a: 1, b: 2 },
    more: { b: 3, c: 4 },
    after: { a: 5, b: 2 },
    before: { a: 1, b: 2 },
    both: { a: 1, b: 2, c: 4 },
    keys: { true: 1, 16: 2, '1.5': 3, yes: 4 },
    folded: 'one two\n',
  },
};

/** Values whose first line is empty or indented, as kubectl prints them. */
export const indentedBlocks = {
  value: { spec: { a: '\na', b: ' a\nb\n', c: ['\n a\n\n', { d: [' a\n'] }], e: 1 } },
  text: `spec:
  a: |2-

    a
  b: |2
     a
    b
  c:
  - |2+

     a

  - d:
    - |2
       a
  e: 1
`,
};

/** A text after the replacements of a view. */
export const replaced = (text, replacements) =>
  replacements.reduceRight((it, { from, to, insert }) => it.slice(0, from) + insert + it.slice(to), text);
