import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { freePorts, startProgram } from '../../../scripts/cluster/processes.mjs';
import { serve } from '../support/serve.js';
import { folder, useConsole } from './support.js';

const open = useConsole();

it('watches and saves under ng serve, through the proxy file', async () => {
  const temporary = mkdtempSync(join(tmpdir(), 'krm-rx-'));
  onTestFinished(() => rmSync(temporary, { recursive: true }));
  const proxyFile = join(temporary, 'proxy.conf.json');
  const rules = readFileSync(join(folder, 'proxy.conf.json'), 'utf8');
  writeFileSync(proxyFile, rules.replaceAll('http://127.0.0.1:8001', await serve('--demo')));

  const [port] = await freePorts(1);
  const ng = [
    process.execPath,
    'node_modules/@angular/cli/bin/ng.js',
    'serve',
    `--proxy-config=${proxyFile}`,
  ];
  const args = ['-c', 'cd "$0" && exec "$@"', folder, ...ng, '--host=127.0.0.1', `--port=${port}`];
  const server = await startProgram('sh', args, (output) => output.includes('Local:'));
  onTestFinished(() => server.stop());

  const tab = await open(`http://127.0.0.1:${port}/deployments/default/web`);
  await tab.field('Replicas').fill('4');
  await tab.save();
  await tab.page.goto(`http://127.0.0.1:${port}/secrets/default/credentials`);
  await tab.field('password').fill('rotated');
  await tab.save();
  expect(await tab.field('password').getAttribute('placeholder')).toContain('revision 2');
});
