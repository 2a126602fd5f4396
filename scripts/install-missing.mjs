// Installs the locked dependencies when one is missing, so that a fresh clone needs only Node.
// An argument names the folder of another package than the main one.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const root = new URL(`../${process.argv[2] ?? '.'}/`, import.meta.url);
const { devDependencies } = JSON.parse(readFileSync(new URL('package.json', root), 'utf8'));
const installed = (name) => existsSync(new URL(`node_modules/${name}/package.json`, root));

if (!Object.keys(devDependencies).every(installed)) {
  execSync('npm ci --include=dev --ignore-scripts', { cwd: root, stdio: 'inherit' });
}
