// Builds dist unless it is newer than everything that goes into it.
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const changedAt = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;

const sources = readdirSync(join(root, 'src'), { recursive: true }).map((file) => join('src', file));
const newestInput = Math.max(...[...sources, 'tsup.config.ts', 'package-lock.json'].map(changedAt));
const oldestOutput = Math.min(...['dist/index.js', 'dist/bundle.js', 'dist/cli.js'].map(changedAt));

if (oldestOutput < newestInput) {
  console.log('Building krm-rx…');
  execSync('npm run --silent build', { cwd: root, stdio: ['ignore', 'ignore', 'inherit'] });
}
