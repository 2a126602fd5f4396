import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { root } from '../../scripts/entries.mjs';

// A script started by npm inherits this package's settings, which a user's project would not have.
export const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local)|NODE_(ENV|PATH))/.test(name),
  ),
);

/** Runs a command and returns what it printed. */
export const run = async (cwd, command, ...args) =>
  (await promisify(execFile)(command, args, { cwd, env })).stdout.trim();

/** Packs the library into a folder, and returns the tarball's path from there. */
export const packed = async (folder) => {
  await run(root, 'npm', 'pack', '--ignore-scripts', `--pack-destination=${folder}`);
  return `./${readdirSync(folder).find((name) => name.endsWith('.tgz'))}`;
};
