// Builds dist unless it is newer than everything that goes into it. KRM_RX_SKIP_TYPES leaves out the
// declaration files, which take most of a build's time.
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const changedAt = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;

const sources = readdirSync(join(root, 'src'), { recursive: true }).map((file) => join('src', file));
const settings = ['tsup.config.ts', 'package-lock.json'];
const newestInput = Math.max(...[...sources, ...settings].map(changedAt));
const types = !process.env.KRM_RX_SKIP_TYPES;
const outputs = ['index.js', 'bundle.js', 'cli.js', ...(types ? ['index.d.ts'] : [])];
const oldestOutput = Math.min(...outputs.map((file) => changedAt(join('dist', file))));

if (oldestOutput < newestInput) {
  console.log('Building krm-rx…');
  const command = `npm run --silent build${types ? '' : ' -- --no-dts'}`;
  execSync(command, { cwd: root, stdio: ['ignore', 'ignore', 'inherit'] });
}
