import { fileURLToPath } from 'node:url';

/**
 * Installs and builds what is missing, then serves a folder of examples/. The process's flags are those of
 * `krm-rx serve`, and the cluster is the demo, with `demoFlags`, unless they name a kubeconfig.
 */
export async function serveExample(name, demoFlags = []) {
  // One after the other, since each needs what the one before it made.
  await import('./install-missing.mjs');
  await import('./build-if-stale.mjs');
  await import(`../examples/${name}/build.mjs`);

  const flags = process.argv.slice(2);
  const cluster = flags.some((flag) => /^--kubeconfig(=|$)/.test(flag)) ? [] : ['--demo', ...demoFlags];
  const page = fileURLToPath(new URL(`../examples/${name}/dist`, import.meta.url));

  // npm runs a script in the package's folder, but a relative path is meant from where the command was typed.
  process.chdir(process.env.INIT_CWD ?? '.');
  process.argv.splice(2, flags.length, 'serve', ...cluster, '--www', page, ...flags);
  await import('../dist/cli.js');
}
