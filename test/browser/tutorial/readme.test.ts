import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { startProgram } from '../../../scripts/cluster/processes.mjs';
import { readPage, writeFiles } from '../../support/markdown-files.js';
import { root, serve } from '../support/serve.js';

it("watches and saves with the README's sample", async () => {
  // Inside the package, its name resolves to the build.
  const folder = join(root, '.cache/readme');
  writeFiles(readPage('README.md').replaceAll('http://127.0.0.1:8001', await serve('--demo')), folder);

  const sample = await startProgram(process.execPath, [join(folder, 'main.mjs')], (output) =>
    output.includes('committed'),
  );
  onTestFinished(() => sample.stop());
  await expect.poll(sample.output).toContain("colour: 'green'");
});
