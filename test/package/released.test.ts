import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { root } from '../../scripts/entries.mjs';

// A checksum is added with its folder, and never changed. See test/released/README.md.
const CHECKSUMS = { '84f297d': 'f5e10a06504d3c0cd0448edee91ad989d8f3a3016b30b4f02d4d4f9e46220180' };

const released = join(root, 'test/released');
const node = (...args) => promisify(execFile)(process.execPath, args, { cwd: root, timeout: 150_000 });

test('every release has its checksum', () => {
  expect(readdirSync(released).sort()).toEqual([...Object.keys(CHECKSUMS), 'README.md'].sort());
});

describe.each(Object.entries(CHECKSUMS))('the programs written against %s', (release, checksum) => {
  const folder = join(released, release);
  const files = readdirSync(folder).sort();
  // Inside this package, the name krm-rx leads through its exports to dist.
  const outDir = join(root, '.cache/released', release);

  test('are as they were written', () => {
    const texts = files.map((file) => `${file}\n${readFileSync(join(folder, file), 'utf8')}`);
    expect(createHash('sha256').update(texts.join('').replaceAll('\r\n', '\n')).digest('hex')).toBe(checksum);
  });

  test('compile', async () => {
    const tsc = node('node_modules/typescript/bin/tsc', '--project', folder, '--outDir', outDir);
    const { stdout, code } = await tsc.catch((error) => error);
    expect({ stdout, code }).toEqual({ stdout: '' });
  });

  test.each(files.filter((file) => /\.c?ts$/.test(file) && file !== 'shared.ts'))('%s runs', async (file) => {
    await expect(node(join(outDir, file.replace(/ts$/, 'js')))).resolves.toBeDefined();
  });
});
