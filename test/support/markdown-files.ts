import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

// A fence whose first line is "// src/list.ts", "<!-- index.html -->" or "<!-- index.html, at its end -->".
const FILE = /^```\w+\n((?:\/\/|<!--) ([\w./-]+\.\w+)(, at its end)?(?: -->)?\n.*?)^```$/gms;

/** The text of a page, by its path from the project's root. */
export const readPage = (page: string) =>
  readFileSync(join(import.meta.dirname, '../..', page), 'utf8').replaceAll('\r\n', '\n');

/** Writes the files that some Markdown gives in its fences, as its reader would. */
export function writeFiles(markdown: string, folder: string) {
  const files = [...markdown.matchAll(FILE)];
  if (files.length === 0) throw new Error(`There is no file in: ${markdown.slice(0, 60)}`);
  for (const [, code, name, appends] of files) {
    const file = join(folder, name);
    mkdirSync(dirname(file), { recursive: true });
    (appends ? appendFileSync : writeFileSync)(file, code);
  }
}
