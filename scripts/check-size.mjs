// Bundles two small apps against the built package, and fails when one is over its budget.
import { mkdirSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { rolldown } from 'rolldown';
import { root } from './entries.mjs';

const apps = [
  { name: 'store and native source', imports: 'LiveResourceStore, nativeSource', limit: 8 * 1024 },
  {
    name: 'with the editors',
    imports: 'LiveResourceStore, nativeSource, conditionalEditors',
    limit: 16 * 1024,
  },
];

const input = `${root}.cache/size-app.js`;
mkdirSync(`${root}.cache`, { recursive: true });

for (const { name, imports, limit } of apps) {
  writeFileSync(input, `export { ${imports} } from 'krm-rx';`);
  const bundle = await rolldown({ input, external: ['rxjs'] });
  const { output } = await bundle.generate({ minify: true, comments: false });
  const bytes = gzipSync(output[0].code, { level: 9 }).length;
  console.log(`${name}: ${bytes} of ${limit} bytes, minified and gzipped, without rxjs`);
  if (bytes > limit) process.exitCode = 1;
}
