import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder that lasts until the test ends. `write` returns the path of the file. */
export function scratchFolder() {
  const path = mkdtempSync(join(tmpdir(), 'krm-rx-test-'));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  function write(name, text, mode = 0o600) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), text, { mode });
    return join(path, name);
  }
  return { path, write };
}

/** The text of a kubeconfig with one context. */
export const kubeconfigText = (cluster, user = {}, more = {}) =>
  JSON.stringify({
    clusters: [{ name: 'test', cluster }],
    users: [{ name: 'test', user }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    'current-context': 'test',
    ...more,
  });
