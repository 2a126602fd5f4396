import fc from 'fast-check';
import { expect, test } from 'vitest';
import { printYaml } from '../../src/yaml/print.js';
import { readYaml } from '../../src/yaml/read.js';
import { rewrite } from '../../src/yaml/rewrite.js';
import { awkwardStrings, indentedBlocks, plainScalars, replaced, structures } from './samples.js';

const read = (text) => readYaml(text) as any;
const runs = { seed: 7, numRuns: 1500 };

test.each(plainScalars)('%s reads as %j', (text, value) => {
  expect(read(`a: ${text}`).value).toEqual({ a: value });
});

test('anchors, merge keys and other keys read as in kubectl', () => {
  expect(read(structures.text).value).toEqual(structures.value);
});

test('a value whose first line is empty or indented is a block', () => {
  expect(printYaml(indentedBlocks.value)).toBe(indentedBlocks.text);
});

test('a key without a value is empty text in a map of text, and absent elsewhere', () => {
  const text = (kind) =>
    `{ apiVersion: v1, kind: ${kind}, metadata: { labels: { a: }, uid: }, data: { b: ~ } }`;
  const metadata = { labels: { a: '' } };
  expect(read(text('ConfigMap')).value).toEqual({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata,
    data: { b: '' },
  });
  expect(read(text('Widget')).value).toEqual({ apiVersion: 'v1', kind: 'Widget', metadata, data: {} });
});

const pieces = fc.constantFrom(...' \n\t:#-"\'\\a1.|', ': ', '- ', '\r', '\u00a0', '\u2028');
const string = fc.oneof(
  fc.constantFrom(...awkwardStrings),
  fc.string({ unit: pieces }),
  fc.string({ unit: 'binary' }),
);
const mapOf = (key, value) => fc.array(fc.tuple(key, value), { maxLength: 4 }).map(Object.fromEntries);
const documents = (key, scalar) =>
  mapOf(
    key,
    fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        scalar,
        fc.array(tie('value'), { maxLength: 3 }),
        mapOf(key, tie('value')),
      ),
    })).value,
  );

test('what is printed reads back the same', () => {
  const number = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value || 0);
  fc.assert(
    fc.property(documents(string, fc.oneof(string, number, fc.boolean())), (value) => {
      expect(JSON.stringify(read(printYaml(value)).value)).toBe(JSON.stringify(value));
    }),
    runs,
  );
});

test('a rewritten text reads as the new value, and its replacements lead there', () => {
  const document = documents(fc.constantFrom('a', 'b', 'on'), fc.constantFrom(1, 'x', 'two\nlines\n', ''));
  fc.assert(
    fc.property(document, document, (before, after) => {
      const original = printYaml(before);
      const { text, replacements } = rewrite(original, after);
      expect(read(text).value).toEqual(after);
      expect(replaced(original, replacements)).toBe(text);

      const pasted = (clean) => `\ufeff${clean.replace(/^(?=.)/gm, '  ').replaceAll('\n', '\r\n')}`;
      const inPasted = rewrite(pasted(original), after);
      expect(replaced(pasted(original), inPasted.replacements)).toBe(inPasted.text);
      expect([pasted(text), printYaml(after)]).toContain(inPasted.text);
    }),
    runs,
  );
});

const laughs = [
  'a0: &a0 lol',
  ...Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`),
];
const tower = ['a0: &a0 x', ...Array.from({ length: 300 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}]`)];

test.each([
  ['a tab', 'a:\n\tb: hunter2\n', 'tabs', 2, 1],
  ['a tab after spaces', 'a:\n  b: 1\n  \tc: hunter2\n', 'tabs', 3, 3],
  ['a no-break space', 'a:\n\u00a0\u00a0b: hunter2\n', 'no-break space', 2, 1],
  ['a no-break space after a key', 'a:\u00a0hunter2\nb: 1\n', 'no-break space', 1, 1],
  ['a code fence', '```yaml\na: hunter2\n```\n', 'code fence', 1, 1],
  ['a duplicate key', 'a: 1\nb: 2\na: hunter2\n', 'appears twice', 3, 1],
  ['two spellings of one key', 'on: 1\nyes: hunter2\n', 'appears twice', 2, 1],
  ['a duplicate key in indented text', '    a: 1\r\n    a: hunter2\r\n', 'appears twice', 2, 5],
  ['several documents', 'a: 1\n---\nb: hunter2\n', 'several documents', 2, 1],
  ['an open quote', 'a: "hunter2', 'missing', 1, 12],
  [
    'an open bracket in a long map',
    `m:\n  a: [hunter2\n${'  b: 1\n'.repeat(400)}`,
    'bracket is not closed',
    3,
    3,
  ],
  ['a bad escape', 'a: "\\hunter2"\n', 'backslash', 1, 5],
  ['a colon in text', 'a: hunter2: x\n', 'quote text', 1, 4],
  ['an unknown alias', 'a: *hunter2\n', 'no anchor', 1, 4],
  ['an alias inside its anchor', 'a: &a [*a]\n', 'no anchor', 1, 8],
  ['a tag', 'a: !hunter2 x\n', 'tag', 1, 13],
  ['bytes that are no text', 'a: !!binary /w==\n', 'UTF-8', 1, 13],
  ['base64 without its padding', 'a: !!binary aGk\n', 'base64', 1, 13],
  ['infinity', 'a: .inf\n', 'infinity', 1, 4],
  ['a large integer', 'a: 9007199254740993\n', 'rounded', 1, 4],
  ['a key that is a list', '[a]: 1\n', 'A key must be text', 1, 1],
  ['nothing', '# hunter2\n', 'must be a map', 1, 1],
  ['a list', '- hunter2\n', 'must be a map', 1, 1],
  ['too much text', `a: ${'x'.repeat(3 * 2 ** 20)}`, 'longer than 3 MiB', 1, 1],
  ['too deep a text', `a: ${'['.repeat(1_000_000)}`, 'deeper than 256', 1, 261],
  ['aliases that multiply', laughs.join('\n'), 'Aliases expand', 8, 10],
  [
    'aliases of empty text',
    `a: &a [${'"",'.repeat(2000)}]\nb:\n${'- *a\n'.repeat(2000)}`,
    'Aliases expand',
    1575,
    3,
  ],
  [
    'merges that multiply',
    `a: &a {k: ${'x'.repeat(2 ** 20)}}\nb:\n${'  <<: *a\n'.repeat(9)}`,
    'Aliases expand',
    5,
    7,
  ],
  ['aliases that nest', tower.join('\n'), 'deeper than 256', 258, 13],
])('%s is a problem with its cause and place', (_, text, cause, line, column) => {
  expect(read(text)).toEqual({ kind: 'syntax', message: expect.stringContaining(cause), line, column });
  expect(read(text).message).not.toContain('hunter2');
});
