import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createServer } from 'vite';
import { freePorts, startProgram } from '../../../scripts/cluster/processes.mjs';
import { root } from '../support/serve.js';

/** The ways from a page to the API server. */
export const ROUTES = ['our host', 'Vite, our host', 'kubectl proxy', 'Vite, kubectl proxy'] as const;

/** Serves the page, with the cluster at /k8s, by each route. Returns their origins. */
export async function startRoutes(
  { kubectl, kubeconfigs },
  defer,
): Promise<Record<(typeof ROUTES)[number], string>> {
  const www = mkdtempSync(join(tmpdir(), 'krm-rx-page-'));
  defer(() => rmSync(www, { recursive: true, force: true }));
  copyFileSync(new URL('index.html', import.meta.url), join(www, 'index.html'));
  copyFileSync(join(root, 'dist/bundle.js'), join(www, 'bundle.js'));

  async function run(path, args) {
    const address = (output) => /127\.0\.0\.1:\d+/.exec(output)?.[0];
    const flags = [`--kubeconfig=${kubeconfigs.admin}`, `--www=${www}`, '--port=0'];
    const program = await startProgram(path, [...args, ...flags], address);
    defer(() => program.stop());
    return `http://${address(program.output())}`;
  }

  async function viteBefore(target) {
    const [port] = await freePorts(1);
    const server = { host: '127.0.0.1', port, strictPort: true, proxy: { '/k8s': target } };
    // As public files, the page and the bundle are served without being transformed.
    const folders = { root: www, publicDir: www, cacheDir: join(www, '.vite') };
    const vite = await createServer({ configFile: false, logLevel: 'error', ...folders, server });
    defer(() => vite.close());
    await vite.listen();
    return `http://127.0.0.1:${port}`;
  }

  const host = await run(process.execPath, [join(root, 'dist/cli.js'), 'serve']);
  const proxy = await run(kubectl, ['proxy', '--api-prefix=/k8s/', '--www-prefix=/']);
  return {
    'our host': host,
    'Vite, our host': await viteBefore(host),
    'kubectl proxy': proxy,
    'Vite, kubectl proxy': await viteBefore(proxy),
  };
}
