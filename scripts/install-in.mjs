import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

/** Installs the locked dependencies of the package in one of the project's folders, if one is missing. */
export function installIn(folder) {
  const root = new URL(`../${folder}/`, import.meta.url);
  const { devDependencies } = JSON.parse(readFileSync(new URL('package.json', root), 'utf8'));
  const installed = (name) => existsSync(new URL(`node_modules/${name}/package.json`, root));

  if (!Object.keys(devDependencies).every(installed)) {
    console.log('Installing the development dependencies…');
    // Some tools' dependencies ask for Node 22 and work on 20. Their warnings would fill a newcomer's first screen.
    const command = 'npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error';
    execSync(command, { cwd: root, stdio: 'inherit' });
  }
}
