import { expect, onTestFinished, test } from 'vitest';
import { startProgram } from '../../scripts/cluster/processes.mjs';
import { eventually, sharedCluster } from './support/cluster.js';

test('the Node example follows kubectl, saves one key and reports the echo', async () => {
  const cluster = sharedCluster();
  const namespace = await cluster.namespace();
  const kubectl = (...args) => cluster.kubectl(['-n', namespace, ...args]);
  const args = ['examples/watch-and-edit/main.mjs', await cluster.kubectlProxy(), namespace];
  const example = await startProgram(process.execPath, args, (output) => output.includes('[live]'));
  onTestFinished(() => example.stop());
  const printed = (text) => eventually(() => expect(example.output()).toContain(text));

  await kubectl('create', 'configmap', 'settings', '--from-literal=colour=red');
  await printed('echo:');
  await kubectl('patch', 'configmap', 'settings', '-p', '{"data":{"size":"large"}}');
  await kubectl('delete', 'configmap', 'settings');
  await printed('deleted');

  const lines = example
    .output()
    .replace(/(@|version )\d+/g, '$1N')
    .trim()
    .split('\n');
  // The echo may come before the response or after it.
  expect(lines.filter((line) => line !== 'save: saved')).toEqual([
    '[connecting]',
    '[syncing]',
    '[live]',
    'added settings@N {"colour":"red"}',
    'modified settings@N {"colour":"blue"}',
    'echo: version N, 0 unsaved changes',
    'modified settings@N {"colour":"blue","size":"large"}',
    'deleted settings@N {"colour":"blue","size":"large"}',
  ]);
  expect(lines).toContain('save: saved');
});
