// Bundles two small apps against the built package, and fails when one is over its limit. A limit lies a little
// above the app's size, to catch an accidental import. A target that is missed is only reported, since
// bytes are no reason to make code less clear.
import { build } from 'esbuild';
import { gzipSync } from 'node:zlib';
import { root } from './entries.mjs';

const apps = [
  {
    name: 'store and native source',
    imports: 'LiveResourceStore, nativeSource',
    target: 12_000,
    limit: 15_000,
  },
  {
    name: 'with the editors',
    imports: 'LiveResourceStore, nativeSource, conditionalEditors',
    target: 24_000,
    limit: 37_000,
  },
];

for (const { name, imports, target, limit } of apps) {
  const { outputFiles } = await build({
    stdin: { contents: `export { ${imports} } from 'krm-rx';`, resolveDir: root },
    bundle: true,
    minify: true,
    format: 'esm',
    external: ['rxjs'],
    write: false,
  });
  const bytes = gzipSync(outputFiles[0].contents, { level: 9 }).length;
  console.log(`${name}: ${bytes} of ${limit} bytes, minified and gzipped, without rxjs`);
  if (bytes > target) console.log(`  MISSED: the target is ${target} bytes`);
  if (bytes > limit) process.exitCode = 1;
}
