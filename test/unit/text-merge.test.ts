import fc from 'fast-check';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  commit,
  defaultPolicy,
  exportDraft,
  restoreDraft,
  undoHistory,
  withKeyedLists,
} from '../../src/index.js';
import { withTextMerge } from '../../src/text-merge/index.js';
import { mergeLines } from '../../src/text-merge/merge-lines.js';
import { configMap, status } from '../support/objects.js';
import { openRig, thrownBy } from '../support/open-rig.js';

const file = ['data', 'file'];
const policy = withTextMerge(defaultPolicy);
/** A text with one line for each letter. */
const text = (letters) => letters.replace(/./g, '$&\n');
const holding = (version, letters) => configMap(version, { file: text(letters) });

function typed(letters, options = {}) {
  const rig = openRig(holding(1, 'abcde'), { policy, ...options });
  const history = undoHistory(rig.editor);
  rig.editor.set(file, text(letters));
  const shown = ({ state } = rig.editor) =>
    state.draft.data.file.replaceAll('\n', '') + (state.conflicts.length ? '!' : '');
  return { ...rig, history, shown };
}

describe('two texts', () => {
  test.each([
    ['different lines', 'a\nb\nc\n', 'A\nb\nc\n', 'a\nb\nC\n', 'A\nb\nC\n'],
    ['lines with a blank one between', 'a\n\nb\n\n', 'A\n\nb\n\n', 'a\n\nB\n\n', 'A\n\nB\n\n'],
    ['CRLF and mixed endings', 'a\r\nb\nc\r\n', 'A\r\nb\nc\r\n', 'a\r\nb\nC\r\n', 'A\r\nb\nC\r\n'],
    ['no final newline', 'a\nb\nc', 'A\nb\nc', 'a\nb\nC', 'A\nb\nC'],
    ['a final newline that one adds', 'a\nb\nc', 'A\nb\nc', 'a\nb\nc\n', 'A\nb\nc\n'],
    ['a byte order mark', '\uFEFFa\nb\nc\nd', '\uFEFFa\nB\nc\nd', '\uFEFFa\nb\nc\nD', '\uFEFFa\nB\nc\nD'],
    ['the same line', 'a\nb\n', 'A\nb\n', 'x\nb\n', undefined],
    ['adjacent lines', 'a\nb\n', 'A\nb\n', 'a\nB\n', undefined],
    ['additions at one place', 'a\n', 'a\nb\n', 'a\nc\n', undefined],
    [
      'a line added among the braces of a rewritten passage',
      'a\n}\n}\nb\n',
      'A\n}\n}\nB\n',
      'a\n}\nx\n}\nb\n',
      undefined,
    ],
    ['a NUL', 'a\n\0\nc', 'A\n\0\nc', 'a\n\0\nC', undefined],
  ])('with %s', (_, base, mine, theirs, merged) => {
    expect(mergeLines({ base, mine, theirs }, 100)).toBe(merged);
  });

  test('are not merged when a side has changed more than 500 lines', () => {
    const lines = (count, word) => Array.from({ length: count }, (_, at) => `${word}${at}\n`).join('');
    const merge = (count) =>
      mergeLines({ base: 'a\nb', mine: `${lines(count, 'x')}a\nb`, theirs: 'a\nB' }, 10_000);
    expect([merge(500), merge(501)]).toEqual([`${lines(500, 'x')}a\nB`, undefined]);
  });

  test('are merged only where git merges them, and with its result', { timeout: 600_000 }, () => {
    const folder = mkdtempSync(join(tmpdir(), 'krm-rx-merge-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    // Few distinct lines make for diffs that can be drawn in several ways.
    const line = fc.oneof(
      fc.constantFrom('\n', '}\n', 'a\n', 'a\r\n'),
      fc.nat(30).map((number) => `line ${number}\n`),
    );
    const splices = fc.array(fc.tuple(fc.nat(1000), fc.nat(3), fc.array(line, { maxLength: 4 })), {
      minLength: 1,
      maxLength: 3,
    });
    const side = fc.tuple(splices, fc.nat(9));
    const edited = (lines, [changes, ending]) => {
      const spliced = changes.reduce(
        (all, [at, count, added]) => all.toSpliced(at % (all.length + 1), count, ...added),
        lines,
      );
      return ending === 0 ? spliced.join('').trimEnd() : spliced.join('');
    };
    const cases = fc.tuple(fc.array(line, { minLength: 3, maxLength: 30, size: 'max' }), side, side);
    fc.assert(
      fc.property(cases, ([lines, ours, others]) => {
        const texts = { base: lines.join(''), mine: edited(lines, ours), theirs: edited(lines, others) };
        const merged = mergeLines(texts, 100);
        // A run counts only if it merged, and too many that do not fail the test.
        fc.pre(merged !== undefined);
        for (const name in texts) writeFileSync(join(folder, name), texts[name]);
        const git = spawnSync('git', ['merge-file', '-p', 'mine', 'base', 'theirs'], {
          cwd: folder,
          encoding: 'utf8',
        });
        expect([git.status, git.stdout]).toEqual([0, merged]);
      }),
      { numRuns: Number(process.env.RUNS ?? 200), maxSkipsPerRun: 5 },
    );
  });
});

describe('an edited text', () => {
  test("takes in a colleague's line, and is saved with it", () => {
    const { editor, push } = typed('Abcde', { policy: withKeyedLists(policy, () => undefined) });
    push(holding(2, 'abcdE'));
    expect(editor.state.conflicts).toEqual([]);
    expect(editor.state.changes).toEqual([
      { path: file, kind: 'update', base: text('abcdE'), value: text('AbcdE') },
    ]);
  });

  test.each([
    ['by default', defaultPolicy],
    ['past maxLines', withTextMerge(defaultPolicy, { maxLines: 4 })],
    ['outside where', withTextMerge(defaultPolicy, { where: (path) => path[1] !== 'file' })],
  ])('is one value %s', (_, other) => {
    const { push, shown } = typed('Abcde', { policy: other });
    push(holding(2, 'abcdE'));
    expect(shown()).toBe('Abcde!');
  });

  test("is committed again with the colleague's line, and without later typing", () => {
    const { editor, answer, requests, shown } = typed('Abcde');
    commit(editor).subscribe();
    editor.set(file, text('XbCde'));
    answer(409, status(409));
    answer(200, holding(2, 'abcdE'));
    expect(requests.at(-1).json.data).toEqual({ file: text('AbcdE') });
    expect(shown()).toBe('XbCdE');
  });

  test.each([
    ['keep', 'abcdE'],
    ['conflict', 'abcdE!'],
  ])("with '%s', does not take a line that was typed back from its own echo", (lateTyping, expected) => {
    const { editor, answer, push, shown } = typed('Abcde', { lateTyping });
    editor.save();
    editor.set(file, text('abcdE'));
    answer(200, holding(2, 'Abcde'));
    push(holding(2, 'Abcde'));
    push(configMap(3, { file: text('Abcde'), other: 'x' }));
    expect(shown()).toBe(expected);
  });

  test("is undone without the colleague's line, before and after its save", () => {
    const { editor, push, answer, history, shown } = typed('Abcde');
    push(holding(2, 'abcdE'));
    history.undo();
    expect(editor.state.changes).toEqual([]);
    history.redo();
    editor.save();
    answer(200, holding(3, 'AbcdE'));
    push(holding(3, 'AbcdE'));
    push(holding(4, 'AbCdE'));
    history.undo();
    expect(shown()).toBe('abCdE');
  });

  test('is merged after a reload', () => {
    const { editor, shown } = typed('Abcde');
    const next = openRig(holding(2, 'abcdE'), { policy }).editor;
    restoreDraft(next, exportDraft(editor));
    expect(shown(next)).toBe('AbcdE');
  });
});

test('misuse throws', () => {
  expect(thrownBy(() => withTextMerge({} as any)).message).toMatch(/edit policy/);
  expect(thrownBy(() => withTextMerge(policy, { maxlines: 5 } as any)).message).toMatch(/"maxLines"/);
});
