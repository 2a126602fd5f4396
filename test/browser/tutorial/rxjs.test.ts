import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'vitest';
import { useChromium } from '../support/chromium.js';
import { root } from '../support/serve.js';
import { followSteps, openTutorial } from './reader.js';

const newPage = useChromium();

it('leads from an empty folder to a list, an edit, a conflict and a save under Vite', async () => {
  const { project, argumentsOf, writeStep, startServer } = await openTutorial('rxjs.md');
  // In place of npm install, which test/package covers.
  for (const part of ['package.json', 'dist']) {
    cpSync(join(root, part), join(project, 'node_modules/krm-rx', part), {
      recursive: true,
      dereference: true,
    });
  }
  symlinkSync(join(root, 'node_modules/rxjs'), join(project, 'node_modules/rxjs'));

  writeStep(1);
  writeStep(2);
  const url = await startServer(join(root, 'node_modules/vite/bin/vite.js'), argumentsOf('npx vite'));
  await followSteps(await newPage(), url, writeStep);
});
