import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The path of a program, from an environment variable or from PATH. The error names its Debian package. */
export function findProgram(variable: string, names: string[], debianPackage: string): string {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  const path = process.env[variable] || onPath;
  if (path) return path;
  throw new Error(
    `${names[0]} is not on PATH. Install ${debianPackage}, or set ${variable} to its executable.`,
  );
}
