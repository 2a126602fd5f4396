import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isCollection, isPair } from 'yaml';
import { readYaml } from '../../src/yaml/read.js';
import { createReader, parseChange } from '../../src/yaml/reader.js';

const many = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join('');
const VALUES = [
  'v',
  '"q"',
  "'s' # c",
  '',
  '|\n    x\n\n    y',
  '[a, b]',
  '\n    deep: 1',
  'two\n    lines',
  '|+\n    k\n',
];
const TEXT =
  'apiVersion: v1\nkind: ConfigMap\nbase: &b { a: 1 }\n' +
  `data:\n${many(14, (n) => `  k${n}: ${VALUES[n % VALUES.length]}\n${n % 5 ? '' : '  # note\n'}`)}` +
  `list:\n${many(9, (n) => `- name: n${n}\n  ${n % 4 ? 'v: 1' : '<<: *b'}\n`)}` +
  `nested:\n  - - a\n${many(7, (n) => `    - ${n}\n`)}${many(6, (n) => `top${n}: ${n}\n`)}`;

// prettier-ignore
const KEYS = [
  ...'akk1 \n\n:-#"\'[]{},|>&*!?%\t\u00a0\\', '', '', ': ', '- ', '\n  ', '\n    ', '\n- ', '\n  k1: x', '\nx:', '\n x:', ' |', '&b ',
  '*b', '\n---\n', '\r\n', '!!str ',
];
const edit = fc.record({
  // Most typing goes on where the last was.
  jump: fc.option(fc.nat(TEXT.length), { freq: 2 }),
  toLineEnd: fc.boolean(),
  remove: fc.constantFrom(0, 0, 0, 1, 1, 2, 9, 40),
  insert: fc.constantFrom(...KEYS),
  undo: fc.boolean(),
});

/** The nodes as far as offsets are taken from them. */
const outline = (node) =>
  isPair(node)
    ? [outline(node.key), outline(node.value)]
    : [node?.range.slice(0, 2), isCollection(node) ? node.items.map(outline) : node?.source];
const whole = ({ root, original, ...rest }: any) => JSON.stringify({ ...rest, root: outline(root) });

test('reading only what has changed gives the value, offsets and problem that reading all gives', () => {
  fc.assert(
    fc.property(fc.array(edit, { minLength: 4, maxLength: 10 }), (edits) => {
      const read = createReader();
      let [text, at] = [TEXT, 200];
      read(text);
      for (const { jump, toLineEnd, remove, insert, undo } of edits) {
        at = jump ?? at;
        if (toLineEnd) at = Math.max(at, text.indexOf('\n', at));
        const typed = text.slice(0, Math.max(0, at - remove)) + insert + text.slice(at);
        const expected = readYaml(typed);
        expect(whole(read(typed))).toBe(whole(expected));
        if (undo && !('value' in expected)) continue;
        [text, at] = [typed, Math.max(0, at - remove) + insert.length];
      }
    }),
    { seed: 3, numRuns: Number(process.env.YAML_RUNS ?? 100) },
  );
});

test('a missing key is reported at its line, wherever typing goes on', () => {
  const read = createReader();
  const text = `${many(9, (n) => `a${n}: v\n`)}: v\nb: v\nc: v\n`;
  read(text);
  expect(read(text.replace('b: v', 'b: vx'))).toMatchObject({ line: 10 });
});

test.each([
  ['a value', 'k50: v', 'k50: vx'],
  ['a key', 'k50: v', 'k50x: v'],
  ['a new key', 'k50: v', 'k50: v\n  new:'],
  ['the key of the map', 'data:', 'dat:'],
])('typing in %s reuses the entries far from it', (_, from, to) => {
  const text = `kind: ConfigMap\ndata:\n${many(100, (n) => `  k${n}: v\n`)}`;
  const tree = readYaml(text) as any;
  const entries = (root) => root.items[1].value.items;
  const before = new Set(entries(tree.root));
  const parsed = entries(parseChange(tree, text.replace(from, to))).filter((pair) => !before.has(pair));
  expect(parsed.length).toBeLessThan(9);
});

test.each(['k50: "v', 'k50: [v', 'k50: v\n  new', 'k50 v'])(
  'the fault in %j is found without the rest',
  (to) => {
    const text = `data:\n${many(100, (n) => `  k${n}: v\n`)}`;
    const typed = text.replace('k50: v', to);
    expect(() => parseChange(readYaml(text) as any, typed)).toThrow((readYaml(typed) as any).message);
  },
);
