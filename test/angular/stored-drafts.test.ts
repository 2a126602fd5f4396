// @vitest-environment jsdom
import { app, configMap, settings } from './support/app.js';
import { EnvironmentInjector, createEnvironmentInjector, runInInjectionContext, signal } from '@angular/core';
import { TestBed } from '@angular/core/testing';
import { beforeEach, expect, it } from 'vitest';
import { injectEditor, provideKrmTesting } from '../../src/angular/index.js';

const COLOUR = ['data', 'colour'];

beforeEach(() => sessionStorage.clear());

/** One load of a page, which ends with `unload`. */
function load(cluster, who, options?, storage: any = () => sessionStorage) {
  const identity = signal(who);
  const krm = provideKrmTesting(cluster, { identity, drafts: { storage, key: 'production' } });
  const injector = createEnvironmentInjector([krm], TestBed.inject(EnvironmentInjector));
  const editor = runInInjectionContext(injector, () => injectEditor<any>(() => settings, options));
  TestBed.tick();
  return { editor, identity, unload: () => injector.destroy() };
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
