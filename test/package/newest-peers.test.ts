import { copyFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { root } from '../../scripts/entries.mjs';
import { selfSigned } from '../host/support/certificates.js';
import { packed, run } from './support.js';

const ANGULAR = ['core', 'common', 'compiler', 'forms', 'platform-browser'].map((name) => `@angular/${name}`);
const PEERS = [...ANGULAR, 'msw@3', '@kubernetes/client-node@2', 'yaml@2', 'rxjs@7'];

let project;
const path = [process.env.NODE_24, process.env.PATH].filter(Boolean).join(delimiter);
const onNode24 = (...command) => run(project, 'env', `PATH=${path}`, ...command);

beforeAll(async () => {
  project = mkdtempSync(join(tmpdir(), 'krm-rx-peers-'));
  if (parseInt((await onNode24('node', '--version')).slice(1)) < 24) {
    throw new Error(
      'The newest peers need Node 24. Run under it, or set NODE_24 to the folder of its `node`.',
    );
  }
  writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }');
  await onNode24('npm', 'install', '--no-audit', ...PEERS, 'jsdom@26', await packed(project));
  cpSync(join(root, 'test/released/84f297d'), project, { recursive: true });
  // Node runs TypeScript by itself, but does not take shared.js for shared.ts.
  writeFileSync(join(project, 'shared.js'), "export * from './shared.ts';");
});
afterAll(() => rmSync(project, { recursive: true, force: true }));

test.each([
  ['msw', 'msw.ts', 3],
  ['@angular/core', 'angular.ts', 22],
])('a page watches and saves with the newest %s', async (peer, program, leastMajor) => {
  const { version } = JSON.parse(readFileSync(join(project, 'node_modules', peer, 'package.json'), 'utf8'));
  expect(parseInt(version)).toBeGreaterThanOrEqual(leastMajor);
  await onNode24('node', program);
});

test('a host watches, saves and follows a new certificate with the newest Kubernetes client', async () => {
  const certificates = Object.fromEntries(
    ['server', 'first', 'second'].map((name) => [name, selfSigned(name)]),
  );
  writeFileSync(join(project, 'certificates.json'), JSON.stringify(certificates));
  copyFileSync(join(root, 'test/package/rotating-host.mjs'), join(project, 'host.mjs'));
  expect(await onNode24('node', 'host.mjs')).toBe('committed first\ncommitted second');
});
