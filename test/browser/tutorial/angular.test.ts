import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'vitest';
import { buildConsole, folder } from '../angular-console/support.js';
import { useChromium } from '../support/chromium.js';
import { followSteps, openTutorial } from './reader.js';

// The console's build installs the Angular CLI and the packed library, which stand in for npm install.
buildConsole();
const newPage = useChromium();

it('leads from ng new to a list, an edit, a conflict and a save under ng serve', async () => {
  const { parent, argumentsOf, writeStep, startServer } = await openTutorial('angular.md');
  symlinkSync(join(folder, 'node_modules'), join(parent, 'node_modules'));
  const ng = join(parent, 'node_modules/@angular/cli/bin/ng.js');
  // At its real path the CLI finds the console's workspace around itself, and makes no new one.
  const node = ['--preserve-symlinks', '--preserve-symlinks-main'];
  const ngNew = [ng, ...argumentsOf('npx @angular/cli@21'), '--skip-install', '--skip-git'];
  execFileSync(process.execPath, [...node, ...ngNew], {
    cwd: parent,
    env: { ...process.env, NG_CLI_ANALYTICS: 'false' },
  });

  writeStep(1);
  writeStep(2);
  const url = await startServer(ng, argumentsOf('npx ng'));
  await followSteps(await newPage(), url, writeStep);
});
