import { beforeAll, describe, expect, test } from 'vitest';
import {
  CONFIGMAPS,
  DEPLOYMENTS,
  ROUTES,
  SECRETS,
  cluster,
  deployment,
  installGadgets,
  openConsole,
} from './support/console.js';

const metadata = { name: 'settings' };
const base64 = (text) => Buffer.from(text).toString('base64');

const everyCharacter = (from, to) =>
  String.fromCodePoint(...Array.from({ length: to - from + 1 }, (_, index) => from + index));

const TEXTS = {
  html: '<a href="x">&amp;</a>',
  separators: 'a\u2028b\u2029c',
  controls: everyCharacter(0, 0x1f),
  ascii: everyCharacter(0x20, 0x7f),
  latin: everyCharacter(0x80, 0xff),
  wide: '\ufeff\ufffd\uffff 日本語 😀',
  escapes: String.raw`\u003c \\ \" \/`,
  empty: '',
};

let gadgets;
beforeAll(async () => {
  gadgets = await installGadgets({ nothing: { type: 'string', nullable: true } });
});

describe.for(ROUTES)("precondition 'fields', %s,", (route) => {
  const open = (type, manifest) =>
    openConsole(type, manifest, { route, precondition: 'fields', echoWaitMs: 500 });
  const openGadget = (spec) => open(gadgets.type, gadgets.gadget(spec));

  /** Saves past an unrelated write, which a version precondition would not survive. */
  async function expectSaved({ link, path, press, editor }) {
    link.beforeWrite = () =>
      cluster.patch(path, { metadata: { finalizers: [`a.io/n${link.writes.length}`] } });
    expect([await press(), editor.state.changes]).toEqual(['saved', []]);
  }

  /** Lets a rival's patch in just before the save, which must then write nothing. */
  async function expectStopped({ link, path, press, stored }, patch, outcome = 'draft-conflict') {
    let theirs;
    link.beforeWrite = async () => (theirs = await cluster.patch(path, patch));
    expect([await press(), await stored()]).toEqual([outcome, theirs]);
  }

  test('tests strings as Go writes them, in a built-in kind and in a custom one', async () => {
    const pages = { data: await open(CONFIGMAPS, { metadata, data: TEXTS }), spec: await openGadget(TEXTS) };
    for (const [field, page] of Object.entries(pages)) {
      for (const [key, text] of Object.entries(TEXTS)) {
        page.editor.set([field, key], `${text}!`);
        await expectSaved(page);
        expect((await page.stored())[field][key]).toBe(`${text}!`);
      }
    }
  });

  test('tests such strings inside a list, as values and as keys, and again after writing them', async () => {
    const list = Object.values(TEXTS).map((text) => ({ [`k${text}`]: [text] }));
    const page = await openGadget({ list });
    for (const item of ['a', 'b']) {
      page.editor.set(['spec', 'list'], [...list, item]);
      await expectSaved(page);
    }
    expect((await page.stored()).spec.list).toEqual([...list, 'b']);
  });

  test('addresses keys with /, ~ and other odd spellings', async () => {
    const keys = ['a/b', 'a~b', '~1', '~0/~', '-', '0', '<&>', '__proto__', ' '];
    const page = await openGadget(Object.fromEntries(keys.map((key) => [key, 'old'])));
    for (const key of keys) page.editor.set(['spec', key], key);
    page.editor.set(['metadata', 'labels', 'app.kubernetes.io/name'], 'web');
    await expectSaved(page);
    const stored = await page.stored();
    expect(new Map(Object.entries(stored.spec))).toEqual(new Map(keys.map((key) => [key, key])));
    expect(stored.metadata.labels).toEqual({ 'app.kubernetes.io/name': 'web' });
  });

  test.for([
    ['an empty key', { '': 'old', other: 1 }, ''],
    ['a list that holds a null', [null, 1], 1],
    ['a list with a null deep inside', [{ list: [[null]] }, 1], 1],
  ] as const)('requires the version instead for %s', async ([, value, key]) => {
    const page = await openGadget({ value });
    page.editor.set(['spec', 'value', key], 'new');
    await expectStopped(page, { spec: { other: 1 } }, 'version-stale');
    expect(await page.press()).toBe('saved');
    const expected = Object.assign(structuredClone(value), { [key]: 'new' });
    expect((await page.stored()).spec).toEqual({ value: expected, other: 1 });
  });

  test('adds absent parents, and keeps a parent that somebody else added first', async () => {
    const page = await openGadget(undefined);
    page.editor.set(['spec', 'a', 'b', 'c'], 1);
    page.editor.set(['metadata', 'annotations', 'note'], 'mine');
    await expectStopped(page, { spec: { a: { theirs: 2 } } }, 'version-stale');
    await expectSaved(page);
    expect(await page.stored()).toMatchObject({
      metadata: { annotations: { note: 'mine' } },
      spec: { a: { b: { c: 1 }, theirs: 2 } },
    });
  });

  test('does not write over a key that somebody else added first', async () => {
    const page = await open(CONFIGMAPS, { metadata, data: { a: '1' } });
    page.editor.set(['data', 'b'], 'mine');
    await expectStopped(page, { data: { b: '' } });
  });

  test('adds the parent again when somebody else has emptied it', async () => {
    const page = await open(CONFIGMAPS, { metadata, data: { a: '1' } });
    page.editor.set(['data', 'b'], 'mine');
    await expectStopped(page, { data: { a: null } }, 'version-stale');
    await expectSaved(page);
    expect((await page.stored()).data).toEqual({ b: 'mine' });
  });

  test.for([
    ['floats', [0.1, 1.5, -2.25, 1e-6, 1e-7, 1.5e-10, 1e21, 1.5e300, 5e-324, 2 ** 53 - 1, 0]],
    ['maps with null members', [{ a: null, b: 1 }]],
    ['empty things', [{}, [], '', false, { a: {}, b: [] }]],
  ])('tests a list of %s whole', async ([, list]) => {
    const page = await openGadget({ list });
    page.editor.set(['spec', 'list', list.length], 'added');
    await expectSaved(page);
    expect((await page.stored()).spec.list).toEqual([...list, 'added']);
    page.editor.set(['spec', 'list', list.length], 'changed');
    await expectStopped(page, { spec: { list: [...list, 'theirs'] } });
  });

  test('does not write over a null that somebody else has just put in the list', async () => {
    const { editor, link, path, press, stored } = await openGadget({ list: [1] });
    editor.set(['spec', 'list'], [2]);
    link.beforeWrite = () => cluster.patch(path, { spec: { list: [null] } });
    // Version 1.34 drops the connection here. A read settles it.
    expect(['unknown', 'draft-conflict']).toContain(await press());
    expect([editor.state.conflicts, (await stored()).spec]).toMatchObject([
      [{ theirs: [null] }],
      { list: [null] },
    ]);
  });

  test('writes over a stored null, and below one', async () => {
    const page = await openGadget({ nothing: null, free: null, parent: { a: null, b: 1 } });
    page.editor.set(['spec', 'nothing'], 'something');
    page.editor.set(['spec', 'free', 'key'], 1);
    page.editor.remove(['spec', 'parent']);
    await expectSaved(page);
    expect((await page.stored()).spec).toEqual({ nothing: 'something', free: { key: 1 } });
  });

  test('removes keys and maps, but none that somebody else has changed', async () => {
    const page = await openGadget({ a: 1, map: { b: 2 }, other: { c: 3 } });
    page.editor.remove(['spec', 'a']);
    page.editor.remove(['spec', 'map']);
    await expectSaved(page);
    expect((await page.stored()).spec).toEqual({ other: { c: 3 } });
    page.editor.remove(['spec', 'other']);
    await expectStopped(page, { spec: { other: { d: 4 } } });
  });

  test('guards stringData by the key in data', async () => {
    const page = await open(SECRETS, { metadata });
    for (const [key, text] of Object.entries({ first: 'é', second: '<2>' })) {
      page.editor.set(['stringData', key], text);
      await expectSaved(page);
    }
    page.editor.set(['stringData', 'first'], 'again');
    await expectSaved(page);
    expect((await page.stored()).data).toEqual({ first: base64('again'), second: base64('<2>') });
    page.editor.set(['stringData', 'first'], 'mine');
    await expectStopped(page, { stringData: { first: 'theirs' } });
  });

  test('edits a Deployment, whose lists hold defaults and quantities', async () => {
    const container = {
      name: 'app',
      image: 'app:1',
      args: ['a && b'],
      resources: { limits: { cpu: '0.5' } },
    };
    const page = await open(DEPLOYMENTS, deployment([container]));
    page.editor.set(['spec', 'replicas'], 0);
    page.editor.set(['spec', 'template', 'metadata', 'annotations', 'restarted'], 'now');
    page.editor.set(['spec', 'template', 'spec', 'containers', { name: 'app' }, 'image'], 'app:2');
    await expectSaved(page);
    expect((await page.stored()).spec).toMatchObject({
      replicas: 0,
      template: { spec: { containers: [{ image: 'app:2', resources: { limits: { cpu: '500m' } } }] } },
    });
  });

  test('leaves alone an equal object that has taken the name', async () => {
    const manifest = { metadata, data: { colour: 'red' } };
    const { editor, link, path, collection, press, stored } = await open(CONFIGMAPS, manifest);
    editor.set(['data', 'colour'], 'blue');
    link.beforeWrite = () => cluster.delete(path).then(() => cluster.post(collection, manifest));
    expect(['unavailable', 'recovering']).toContain(await press());
    expect((await stored()).data).toEqual({ colour: 'red' });
    expect(editor.state).toMatchObject({ removed: {}, draft: { data: { colour: 'blue' } } });
  });

  test('tells an invalid value from a failed test', async () => {
    const { editor, press } = await open(DEPLOYMENTS, deployment());
    editor.set(['spec', 'replicas'], -1);
    expect([await press(), editor.state.causes]).toMatchObject(['refused', [{ path: ['spec', 'replicas'] }]]);
    editor.set(['spec', 'replicas'], 'many');
    expect(await press()).toBe('refused');
  });
});
