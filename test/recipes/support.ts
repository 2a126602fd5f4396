import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { type FakeClusterOptions, fakeCluster } from '../../src/testing/index.js';
import { readPage, writeFiles } from '../support/markdown-files.js';

/** Writes out the files of a page in docs/recipes, and imports one of them. */
export function loadRecipe(page: string, file: string) {
  const folder = join(import.meta.dirname, '../../.cache/recipes', page);
  writeFiles(readPage(`docs/recipes/${page}.md`), folder);
  return import(/* @vite-ignore */ join(folder, file));
}

/** A fake cluster that answers the global fetch until the test ends. */
export function clusterBehindFetch(options: FakeClusterOptions) {
  const cluster = fakeCluster(options);
  vi.stubGlobal('fetch', cluster.fetch);
  onTestFinished(() => void vi.unstubAllGlobals());
  return cluster;
}

export const until = (check: () => unknown) => vi.waitFor(check, { timeout: 60_000, interval: 5 });

export const button = (text: string) =>
  [...document.querySelectorAll('button')].find(({ textContent }) => textContent === text)!;

export const settings = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'settings' },
  data: { colour: 'red', size: 'small' },
};

export const deployments = { group: 'apps', version: 'v1', resource: 'deployments', namespace: 'default' };

export const deployment = (name: string) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name },
  spec: { replicas: 1, template: { spec: { containers: [{ name, image: 'nginx:1.27' }] } } },
});
