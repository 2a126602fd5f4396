import { build } from 'esbuild';
import { fileURLToPath } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import * as library from '../../src/index.js';

const options = { bundle: true, format: 'esm', target: 'es2022', external: ['rxjs'], write: false } as any;
let core;

// One file, as in the package, so that a bundler has to drop statements and not whole modules.
beforeAll(async () => {
  const entry = fileURLToPath(new URL('../../src/index.ts', import.meta.url));
  core = (await build({ ...options, entryPoints: [entry] })).outputFiles[0].text;
});

// Text that only one feature has, to notice its private code too.
const MARKS = {
  editing: '"draft-conflict"',
  keyedLists: 'x-kubernetes-list-map-keys',
  webSockets: 'There is no WebSocket here',
  gateway: 'text/event-stream',
  metadata: 'PartialObjectMetadata',
};

/** What an app with these imports carries: top-level names, the public ones among them, and features. */
async function appWith(...imports) {
  const contents = core.replace(/export \{[^}]*\};\s*$/, `export { ${imports.join(', ')} };`);
  const bundled = await build({ ...options, stdin: { contents } });
  const code = bundled.outputFiles[0].text;
  const names = [...code.matchAll(/^(?:var|function\*?|async function) ([\w$]+)/gm)].map(([, name]) => name);
  return {
    names,
    unasked: names.filter((name) => name in library && !imports.includes(name)),
    features: Object.keys(MARKS).filter((feature) => code.includes(MARKS[feature])),
  };
}

const WATCHING = [
  'KrmError',
  'isKrmError',
  'fetchTransport',
  'nativeCollectionURL',
  'nativeObjectURL',
  'connectNativeWatch',
  'resumeFromCheckpoint',
  'relistOn410',
  'reconnectWithBackoff',
];
const EDITING = ['defaultPolicy', 'regionPolicy', 'formatPath', 'readPath', 'echoTimeoutToConfirm'];
const without = (names, allowed) => names.filter((name) => !allowed.includes(name));

test('an app that imports everything has every feature', async () => {
  expect((await appWith(...Object.keys(library))).features).toEqual(Object.keys(MARKS));
});

test('an app that imports one small function carries no other code', async () => {
  const { names } = await appWith('isKrmError');
  const isConstant = (name) => name === name.toUpperCase();
  expect(names.filter((name) => !isConstant(name))).toEqual(['isKrmError']);
});

test('an app that only watches has no editing code, and nothing for large pages', async () => {
  const { unasked, features } = await appWith('LiveResourceStore', 'nativeSource');
  expect(without(unasked, WATCHING)).toEqual([]);
  expect(features).toEqual([]);
});

test('an app that watches through a pool has no editing code', async () => {
  const imports = ['StorePool', 'watchScopes', 'nativeSource', 'metadataSource', 'webSocketTransport'];
  const { unasked, features } = await appWith(...imports);
  expect(without(unasked, [...WATCHING, 'LiveResourceStore'])).toEqual([]);
  expect(features).not.toContain('editing');
});

test('an app that edits has nothing for large pages or for consoles', async () => {
  const { unasked, features } = await appWith('LiveResourceStore', 'nativeSource', 'conditionalEditors');
  expect(without(unasked, [...WATCHING, ...EDITING])).toEqual([]);
  expect(features).toEqual(['editing']);
});
