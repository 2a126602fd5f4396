// Bundles two small apps against the built package, and fails when one is over its budget.
import { build, transform } from 'esbuild';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';

const apps = [
  { name: 'store and native source', imports: 'LiveResourceStore, nativeSource', limit: 8000 },
  { name: 'with the editors', imports: 'LiveResourceStore, nativeSource, conditionalEditors', limit: 16000 },
];

for (const { name, imports, limit } of apps) {
  const { outputFiles } = await build({
    stdin: {
      contents: `export { ${imports} } from 'krm-rx';`,
      resolveDir: fileURLToPath(new URL('..', import.meta.url)),
    },
    bundle: true,
    format: 'esm',
    target: 'es2022',
    external: ['rxjs'],
    write: false,
  });
  // Read as TypeScript, the bundle loses the names that it imports from rxjs and never uses.
  const { code } = await transform(outputFiles[0].text, { loader: 'ts', minify: true, format: 'esm' });
  const bytes = gzipSync(code, { level: 9 }).length;
  console.log(`${name}: ${bytes} of ${limit} bytes, minified and gzipped, without rxjs`);
  if (bytes > limit) process.exitCode = 1;
}
