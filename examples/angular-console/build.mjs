// Builds the console on the library as `npm pack` ships it, unless the last build is newer than both.
import { execSync } from 'node:child_process';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const here = fileURLToPath(new URL('.', import.meta.url));
const changedAt = (file) => statSync(join(here, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const npm = (command, stdout = 'inherit') =>
  execSync(`npm ${command}`, {
    cwd: here,
    encoding: 'utf8',
    stdio: ['ignore', stdout, 'inherit'],
    env: { ...process.env, NG_CLI_ANALYTICS: 'false' },
  });

const QUIETLY = '--include=dev --ignore-scripts --no-audit --no-fund --loglevel=error';
const library = '../../dist/angular.js';
const sources = readdirSync(join(here, 'src'), { recursive: true }).map((file) => join('src', file));
const inputs = [...sources, library, 'angular.json', 'tsconfig.json', 'package-lock.json'];

if (changedAt('dist/index.html') < Math.max(...inputs.map(changedAt))) {
  console.log('Building the Angular console…');
  if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) npm(`ci ${QUIETLY}`);
  // The tarball changes with every build of the library, so the lockfile cannot name it.
  const tarball = npm('pack ../.. --ignore-scripts --silent', 'pipe').trim().split('\n').at(-1);
  try {
    npm(`install ./${tarball} --no-save --prefer-offline ${QUIETLY}`);
  } finally {
    rmSync(join(here, tarball));
  }
  npm('run --silent build');
}
