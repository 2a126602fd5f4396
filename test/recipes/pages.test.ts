// @vitest-environment jsdom
import '@angular/compiler';
import { TestBed } from '@angular/core/testing';
import { BrowserTestingModule, platformBrowserTesting } from '@angular/platform-browser/testing';
import { Actions } from '@ngrx/effects';
import { Store, provideStore } from '@ngrx/store';
import { StrictMode, createElement } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { afterEach, expect, it, onTestFinished } from 'vitest';
import { provideKrmTesting } from '../../src/angular/index.js';
import { LiveResourceStore, conditionalEditors } from '../../src/index.js';
import { fakeCluster } from '../../src/testing/index.js';
import {
  button,
  clusterBehindFetch,
  deployment,
  deployments,
  loadRecipe,
  settings,
  until,
} from './support.js';

afterEach(() => document.body.replaceChildren());

function storeOn(cluster, scope) {
  const store = new LiveResourceStore(cluster.source(scope));
  onTestFinished(() => store.close());
  return store;
}

it('asks about each conflict in a dialog, and then saves', async () => {
  // jsdom has the element, but not its methods.
  HTMLDialogElement.prototype.showModal = () => undefined;
  HTMLDialogElement.prototype.close = function () {
    this.dispatchEvent(new Event('close'));
  };
  const { saveWithDialog } = await loadRecipe('conflict-dialog', 'save-with-dialog.ts');
  const cluster = fakeCluster({ objects: [settings] });
  const store = storeOn(cluster, { version: 'v1', resource: 'configmaps' });
  const editor = conditionalEditors(store).open(store.snapshot.objects[0]);
  const outcomes: string[] = [];
  const save = () => saveWithDialog(editor).subscribe(({ type }) => outcomes.push(type));
  editor.set(['data'], { colour: 'blue', size: 'large' });
  cluster.patch(settings, { data: { colour: 'green', size: null } });

  save();
  button('Decide later').click();
  expect([outcomes, document.querySelector('dialog')]).toEqual([['draft-conflict'], null]);

  save();
  const keep = button('Keep mine');
  cluster.patch(settings, { data: { other: 'field' } });
  expect(keep.isConnected).toBe(true);
  cluster.patch(settings, { data: { colour: 'pink' } });
  expect(document.body.textContent).toContain('data.colour: you set "blue", and somebody else set "pink".');
  button('Keep mine').click();
  expect(document.body.textContent).toContain('data.size: you set "large", and somebody else set nothing.');
  button('Take theirs').click();

  expect([outcomes, document.querySelector('dialog')]).toEqual([['draft-conflict', 'committed'], null]);
  expect(cluster.get(settings)?.data).toEqual({ colour: 'blue', other: 'field' });
});

it('enables the buttons that a role allows, and follows a change of it', async () => {
  const { guardButtons } = await loadRecipe('rbac-buttons', 'buttons.ts');
  const cluster = fakeCluster({
    objects: [deployment('web')],
    authorize: ({ verb, subresource, name }) =>
      ['list', 'watch'].includes(verb) || (subresource === 'scale' && name === 'web'),
  });
  const store = storeOn(cluster, deployments);
  document.body.innerHTML = ['edit', 'scale', 'delete']
    .map((name) => `<button class=${name}></button>`)
    .join('');
  const enabled = () => [...document.querySelectorAll(':enabled')].map(({ className }) => className);

  const subscription = guardButtons(store, store.snapshot.objects[0], document.body);
  onTestFinished(() => subscription.unsubscribe());
  expect(enabled()).toEqual(['scale']);
  expect(document.querySelector('button')!.title).not.toBe('');

  cluster.setAuthorization(({ verb }) => verb !== 'delete');
  window.dispatchEvent(new Event('focus'));
  expect(enabled()).toEqual(['edit', 'scale']);
});

it('feeds an NgRx store and writes from an effect, under the runtime checks', async () => {
  const { actions, feature, providers } = await loadRecipe('ngrx', 'deployments.ts');
  const cluster = fakeCluster({ objects: [deployment('api'), deployment('web')] });
  const runtimeChecks = { strictStateSerializability: true, strictActionSerializability: true };
  TestBed.initTestEnvironment(BrowserTestingModule, platformBrowserTesting());
  TestBed.configureTestingModule({
    providers: [provideStore({}, { runtimeChecks }), provideKrmTesting(cluster), providers],
  });
  onTestFinished(() => void TestBed.resetTestingModule());
  const store = TestBed.inject(Store);
  const objects = store.selectSignal<any[]>(feature.selectObjects);
  const seen: unknown[] = [];
  TestBed.inject(Actions).subscribe((action) => seen.push(action));

  store.dispatch(actions.opened({ namespace: 'default' }));
  await until(() => expect(store.selectSignal(feature.selectStatus)()).toBe('live'));
  const [api, web] = objects();
  store.dispatch(actions.pause({ deployment: web }));
  await until(() => expect(objects()[1].spec.paused).toBe(true));
  await until(() => expect(seen).toContainEqual(actions.finished({ outcome: 'committed', message: '' })));
  expect(objects()[0]).toBe(api);
  expect(cluster.openWatches).toBe(1);

  store.dispatch(actions.closed());
  expect(objects()).toEqual([]);
});

it('lists, edits, shows a conflict and saves in React, under StrictMode', async () => {
  const cluster = clusterBehindFetch({ objects: [settings] });
  const { Colours, store } = await loadRecipe('react', 'colours.tsx');
  const root = createRoot(document.body.appendChild(document.createElement('main')));
  onTestFinished(() => {
    root.unmount();
    store.close();
  });
  const mount = (key) =>
    flushSync(() => root.render(createElement(StrictMode, null, createElement(Colours, { key }))));
  const input = () => document.querySelector('input')!;
  await until(() => expect(store.connection.status).toBe('live'));
  mount(1);
  expect(input().value).toBe('red');

  // React ignores a value that is assigned through the element's own setter.
  Reflect.set(HTMLInputElement.prototype, 'value', 'blue', input());
  input().dispatchEvent(new Event('input', { bubbles: true }));
  expect(input().value).toBe('blue');
  mount(2);
  cluster.patch(settings, { data: { colour: 'green' } });
  await until(() => expect(document.body.textContent).toContain('Somebody else chose "green".'));
  expect([input().value, button('Save').disabled]).toEqual(['blue', true]);

  button('Keep mine').click();
  await until(() => expect(button('Save').disabled).toBe(false));
  button('Save').click();
  await until(() => expect(cluster.get(settings)?.data).toMatchObject({ colour: 'blue' }));
});
