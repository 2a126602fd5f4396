import { readFileSync, readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { fakeCluster } from '../../src/testing/index.js';

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8').replaceAll('\r\n', '\n');
const pages = read('../../docs/guides/test.md') + read('../../docs/fake-cluster.md');

it('shows exactly the examples that the test suite runs', () => {
  const blocks = Array.from(pages.matchAll(/^```ts\n(.*?)^```$/gms), ([, code]) => code);
  const files = readdirSync(new URL('examples', import.meta.url)).filter((name) => name.endsWith('.test.ts'));
  expect(files).toEqual([
    'first.test.ts',
    'logs.test.ts',
    'marbles.test.ts',
    'metrics.test.ts',
    'page.test.ts',
    'refusal.test.ts',
    'service.test.ts',
  ]);
  expect(blocks.sort()).toEqual(files.map((name) => read(`examples/${name}`)).sort());
});

it('names every member of a fake cluster', () => {
  const named = Array.from(pages.matchAll(/`(?:cluster\.)?([\w$]+)[`(]/g), ([, name]) => name);
  expect(named).toEqual(expect.arrayContaining(Object.keys(fakeCluster())));
});
