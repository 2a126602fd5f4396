import { build } from 'esbuild';
import { fileURLToPath } from 'node:url';
import { beforeAll, expect, test } from 'vitest';

const options = { bundle: true, format: 'esm', target: 'es2022', external: ['rxjs'], write: false } as any;
let core;

// One file, as in the package, so that a bundler has to drop statements and not whole modules.
beforeAll(async () => {
  const entry = fileURLToPath(new URL('../../src/index.ts', import.meta.url));
  core = (await build({ ...options, entryPoints: [entry] })).outputFiles[0].text;
});

/** The source files that leave code in an app with these imports. */
async function filesIn(imports) {
  const contents = core.replace(/export \{[^}]*\};\s*$/, `export { ${imports} };`);
  const { outputFiles } = await build({ ...options, stdin: { contents } });
  const kept = new Set(topLevelNames(outputFiles[0].text));
  const sections = [...core.matchAll(/^\/\/ (src\/\S+)\n([^]*?)(?=^\/\/ src\/|^export \{)/gm)];
  return sections
    .filter(([, , code]) => topLevelNames(code).some((name) => kept.has(name)))
    .map(([, file]) => file);
}

const topLevelNames = (code) =>
  [...code.matchAll(/^(?:var|function\*?|async function) ([\w$]+)/gm)].map(([, name]) => name);

const EDITING = /^src\/(editor|draft)\//;
const LARGE_PAGES = /pool|merged-snapshot|watch-scopes|websocket|metadata-source|shared-editors/;
const CONSOLES =
  /commit|autosave|typing-on-top|asked-|console-|preview|(create|delete)-object|write-once|native-access|-schema|openapi|secret-values|keyed-lists/;

test('an app that only watches has no editing code, and nothing for large pages', async () => {
  const files = await filesIn('LiveResourceStore, nativeSource');
  expect(files).toContain('src/store/live-resource-store.ts');
  expect(files.filter((file) => EDITING.test(file) || LARGE_PAGES.test(file))).toEqual([]);
});

test('an app that watches through a pool has no editing code', async () => {
  const files = await filesIn('StorePool, watchScopes, nativeSource, metadataSource, webSocketTransport');
  expect(files).toContain('src/store/store-pool.ts');
  expect(files.filter((file) => EDITING.test(file))).toEqual([]);
});

test('an app that edits has nothing for large pages or for consoles', async () => {
  const files = await filesIn('LiveResourceStore, nativeSource, conditionalEditors');
  expect(files).toContain('src/editor/conditional-editors.ts');
  expect(files.filter((file) => LARGE_PAGES.test(file) || CONSOLES.test(file))).toEqual([]);
});
