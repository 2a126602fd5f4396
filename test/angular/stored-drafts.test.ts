// @vitest-environment jsdom
import { app, configMap, settings } from './support/app.js';
import { EnvironmentInjector, createEnvironmentInjector, runInInjectionContext, signal } from '@angular/core';
import { TestBed } from '@angular/core/testing';
import { beforeEach, expect, it, vi } from 'vitest';
import { injectEditor, injectKrm, provideKrmTesting, withStoredDrafts } from '../../src/angular/index.js';

const COLOUR = ['data', 'colour'];

beforeEach(() => sessionStorage.clear());

/** One load of a page, which ends with `unload`. */
function start(cluster, who, storage: any = () => sessionStorage) {
  const identity = signal(who);
  const krm = provideKrmTesting(cluster, { identity }, withStoredDrafts({ storage, key: 'production' }));
  const injector = createEnvironmentInjector([krm], TestBed.inject(EnvironmentInjector));
  const use = (make) => {
    const made: any = runInInjectionContext(injector, make);
    TestBed.tick();
    return made;
  };
  return { use, identity, unload: () => injector.destroy() };
}

function load(cluster, who, options?, storage?) {
  const page = start(cluster, who, storage);
  return { ...page, editor: page.use(() => injectEditor(() => settings, options)) };
}

function typed(cluster, who, colour, options?) {
  const { editor, unload } = load(cluster, who, options);
  editor.set(COLOUR, colour);
  unload();
}

it("restores each identity's own draft, and removes only that at sign-out", () => {
  const cluster = app();
  typed(cluster, 'alice', 'red');
  typed(cluster, 'bob', 'green');
  const { editor, identity } = load(cluster, null);
  const colourOf = (who) => (identity.set(who), TestBed.tick(), editor.draft()?.data.colour);
  expect([colourOf('alice'), editor.persistence().restored]).toEqual(['red', [editor.server().metadata.uid]]);
  expect([colourOf(null), sessionStorage.length]).toEqual([undefined, 1]);
  expect([colourOf('bob'), colourOf('alice'), sessionStorage.length]).toEqual(['green', 'blue', 0]);
});

it('removes the drafts when the app ends before it has noticed a sign-out', () => {
  const { editor, identity, unload } = load(app(), 'alice');
  editor.set(COLOUR, 'red');
  identity.set(null);
  unload();
  expect(sessionStorage.length).toBe(0);
});

it('removes the drafts at a sign-out on a page that uses nothing of the library', () => {
  const cluster = app();
  typed(cluster, 'alice', 'red');
  const { identity } = start(cluster, 'alice');
  TestBed.tick();
  expect(sessionStorage.length).toBe(1);
  identity.set(null);
  TestBed.tick();
  expect(sessionStorage.length).toBe(0);
});

it('lists a stored draft as unsaved before its editor is opened, while that loads, and until it is discarded', () => {
  vi.useFakeTimers();
  const cluster = app();
  typed(cluster, 'alice', 'red');
  expect(start(cluster, 'bob').use(injectKrm).unsaved()).toEqual([]);
  const { use } = start(cluster, 'alice');
  const { unsaved } = use(injectKrm);
  expect(unsaved()).toEqual([settings]);
  cluster.setLatency(10);
  const editor = use(() => injectEditor(() => settings));
  expect([editor.status(), unsaved()]).toEqual(['loading', [settings]]);
  vi.advanceTimersByTime(1000);
  expect([editor.status(), unsaved()]).toMatchObject(['ready', [settings]]);
  editor.discard();
  expect(unsaved()).toEqual([]);
});

it('lists no draft that is too old', () => {
  vi.useFakeTimers();
  const cluster = app();
  typed(cluster, 'alice', 'red');
  vi.setSystemTime(Date.now() + 8 * 24 * 3_600_000);
  expect(start(cluster, 'alice').use(injectKrm).unsaved()).toEqual([]);
});

it('opens the recovery copy of an object that was replaced meanwhile', () => {
  const cluster = app();
  typed(cluster, 'alice', 'red');
  cluster.delete(settings);
  cluster.create(configMap('settings', { colour: 'new' }));
  cluster.setLatency(1);
  const { editor } = load(cluster, 'alice');
  return expect.poll(() => [editor.status(), editor.draft()?.data.colour]).toEqual(['replaced', 'red']);
});

it('stores no private draft', () => {
  typed(app(), 'alice', 'red', { draft: 'private' });
  expect(sessionStorage.length).toBe(0);
});

it('tells of a storage that is blocked, and edits all the same', () => {
  const { editor } = load(app(), 'alice', undefined, () => {
    throw new Error('blocked');
  });
  editor.set(COLOUR, 'red');
  expect([editor.canSave(), editor.persistence().problems[0].type]).toEqual([true, 'blocked']);
});
