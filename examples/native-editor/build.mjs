// Puts the page, and both builds of the library beside it, into dist/. The library must be built first.
import { build } from 'esbuild';
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const here = fileURLToPath(new URL('.', import.meta.url));
const [library, dist] = [join(here, '../../dist'), join(here, 'dist')];

rmSync(dist, { recursive: true, force: true });
cpSync(join(here, 'public'), dist, { recursive: true });
for (const file of readdirSync(library).filter((name) => /^(index|bundle|chunk-\w+)\.js$/.test(name))) {
  cpSync(join(library, file), join(dist, 'krm-rx', file));
}

// krm-rx stays an import, which the page's import map resolves. The module build imports rxjs in turn, and
// rxjs ships no file that a browser can import, so one is made here.
await build({
  absWorkingDir: here,
  entryPoints: { main: 'src/main.ts', rxjs: 'rxjs' },
  outdir: dist,
  // The line merge is an entry of its own, and needs the package `diff`. It goes into the page.
  alias: { 'krm-rx/text-merge': join(library, 'text-merge.js') },
  external: ['krm-rx'],
  bundle: true,
  format: 'esm',
  target: 'es2022',
  conditions: ['es2015'],
});
