import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The package's folder. */
export const root = fileURLToPath(new URL('..', import.meta.url));

const { exports } = JSON.parse(readFileSync(`${root}package.json`, 'utf8'));

/** Each entry that has declarations of its own: its import name and its built declaration file. */
export const entries = Object.entries(exports)
  .filter(([, conditions]) => conditions.import)
  .map(([subpath, conditions]) => ({
    name: `krm-rx${subpath.slice(1)}`,
    types: root + conditions.import.types.slice(2),
  }));
