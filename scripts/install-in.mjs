import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

/** Installs the locked dependencies of the package in one of the project's folders, if one is missing. */
export function installIn(folder) {
  const root = new URL(`../${folder}/`, import.meta.url);
  const { devDependencies } = JSON.parse(readFileSync(new URL('package.json', root), 'utf8'));
  const installed = (name) => existsSync(new URL(`node_modules/${name}/package.json`, root));

  if (!Object.keys(devDependencies).every(installed)) {
    execSync('npm ci --include=dev --ignore-scripts', { cwd: root, stdio: 'inherit' });
  }
}
