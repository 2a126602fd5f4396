import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { freePorts, startProgram } from '../../../scripts/cluster/processes.mjs';
import { readPage, writeFiles } from '../../support/markdown-files.js';
import { serve } from '../support/serve.js';

/** Starts the demo cluster, and gives a tutorial's text with that cluster's address, and an empty folder. */
export async function openTutorial(page: string) {
  const text = readPage(`docs/tutorial/${page}`).replaceAll('http://127.0.0.1:8001', await serve('--demo'));
  const parent = realpathSync(mkdtempSync(join(tmpdir(), 'krm-rx-')));
  onTestFinished(() => rmSync(parent, { recursive: true, force: true }));
  const project = join(parent, 'my-console');
  const sections = text.split(/^(?=## )/m);

  /** The arguments that the tutorial gives to a command. */
  function argumentsOf(command: string) {
    const line = text.split('\n').find((line) => line.startsWith(command));
    if (!line) throw new Error(`${page} does not run ${command}.`);
    return line.slice(command.length).split(' ').filter(Boolean);
  }

  return {
    parent,
    project,
    argumentsOf,
    writeStep: (step: number) => writeFiles(sections[step], project),
    /** Runs a development server in the project until the test ends, and returns its address. */
    async startServer(script: string, args: string[]) {
      const [port] = await freePorts(1);
      const command = [process.execPath, script, ...args, '--host=127.0.0.1', `--port=${port}`];
      const inProject = ['-c', 'cd "$0" && NO_COLOR=1 NG_CLI_ANALYTICS=false exec "$@"', project, ...command];
      const server = await startProgram('sh', inProject, (output) => output.includes('Local:'));
      onTestFinished(() => server.stop());
      return `http://127.0.0.1:${port}/`;
    },
  };
}

function partsOf(page: Page) {
  const save = page.getByRole('button', { name: 'Save' });
  const [replicas, image] = [page.getByLabel('Replicas'), page.getByLabel('Image')];
  return {
    page,
    save,
    replicas,
    image,
    sees: (text: string | RegExp) => page.getByText(text).first().waitFor(),
    holds: (...values: string[]) =>
      expect.poll(() => Promise.all([replicas.inputValue(), image.inputValue()])).toEqual(values),
  };
}

/** Does what both tutorials ask from step 2 on, and sees what they promise. The server reloads the open tab. */
export async function followSteps(page: Page, url: string, writeStep: (step: number) => void) {
  const first = partsOf(page);
  page.on('dialog', (dialog) => dialog.accept());
  await page.goto(url);
  await first.sees('Connection: live');
  for (const line of ['api: 2/2 ready', 'web: 3/3 ready', 'worker: 1/1 ready']) await first.sees(line);

  writeStep(3);
  await first.holds('3', 'nginx:1.27');
  await first.replicas.fill('5');
  await first.save.click();
  await first.sees('committed');
  await first.sees('web: 5/5 ready');
  await first.image.clear();
  await first.save.click();
  await first.sees(/image: Required value/);
  await first.holds('5', '');

  writeStep(4);
  await first.holds('5', 'nginx:1.27');
  const second = partsOf(await page.context().newPage());
  await second.page.goto(url);
  await second.holds('5', 'nginx:1.27');

  await first.replicas.fill('2');
  await second.image.fill('nginx:1.28');
  await second.save.click();
  await first.holds('2', 'nginx:1.28');
  await second.sees('committed');

  await second.replicas.fill('4');
  await second.save.click();
  await first.sees('Somebody set spec.replicas to 4');
  expect(await first.save.isDisabled()).toBe(true);

  await page.getByRole('button', { name: 'Keep mine' }).click();
  await first.save.click();
  for (const tab of [first, second]) await tab.holds('2', 'nginx:1.28');
  await second.sees('web: 2/2 ready');
}
