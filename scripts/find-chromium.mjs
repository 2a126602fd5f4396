import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** The path of Chromium, from CHROMIUM_BIN or PATH. */
export function findChromium() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  const path = process.env.CHROMIUM_BIN || onPath;
  if (!path) throw new Error('Chromium is not on PATH. Install it, or set CHROMIUM_BIN to its executable.');
  return path;
}
