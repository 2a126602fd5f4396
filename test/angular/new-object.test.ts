// @vitest-environment jsdom
import { app, configMap, configMaps, sent, use } from './support/app.js';
import { signal } from '@angular/core';
import { TestBed } from '@angular/core/testing';
import { FormControl, FormGroup } from '@angular/forms';
import { firstValueFrom } from 'rxjs';
import { expect, it, vi } from 'vitest';
import { bindControl, fieldSignal, injectNewObject } from '../../src/angular/index.js';

const template = { apiVersion: 'v1', kind: 'ConfigMap', metadata: {} };

const open = (given: any = template, scope: any = () => configMaps) =>
  use(() => {
    const fresh = injectNewObject<any>(scope, given);
    const data = new FormGroup({ colour: new FormControl('') });
    return {
      fresh,
      name: bindControl(fresh, ['metadata', 'name'], new FormControl('')),
      colour: bindControl(fresh, ['data'], data).controls.colour,
    };
  });

it("creates what was typed, with the app's options, and is then clean", async () => {
  const cluster = app({ editor: { fieldValidation: 'Strict', lateTyping: 'keep' } });
  const { fresh, name, colour } = open();
  name.setValue('fresh');
  colour.setValue('red');
  expect([fresh.unsaved(), name.dirty, cluster.openWatches]).toEqual([true, true, 0]);
  expect(await firstValueFrom(fresh.save())).toMatchObject({
    type: 'saved',
    object: { data: { colour: 'red' } },
  });
  expect(sent(cluster, 'create')[0].url).toContain('fieldValidation=Strict');
  expect([fresh.unsaved(), name.dirty, await firstValueFrom(fresh.save())]).toEqual([
    false,
    false,
    { type: 'unchanged' },
  ]);
  fresh.discard();
  expect([name.value, fresh.draft(), fresh.outcome()]).toEqual(['', template, undefined]);
});

it('puts each refusal on its control until that is edited', () => {
  const cluster = app();
  const { fresh, name, colour } = open();
  const refusals = () => [name, colour].map((control) => control.errors?.krmRefused.message);
  fresh.save();
  expect([refusals(), sent(cluster, 'create')]).toEqual([['Required value', undefined], []]);
  name.setValue('settings');
  fresh.save();
  expect(refusals()).toEqual(['Already exists', undefined]);
  cluster.setAdmission(({ invalid }) => invalid('data[colour]', 'Forbidden: too bright'));
  name.setValue('fresh');
  colour.setValue('red');
  fresh.save();
  name.setValue('another');
  expect(refusals()).toEqual([undefined, 'Forbidden: too bright']);
  colour.setValue('grey');
  expect(fresh.causes()).toEqual([]);
});

it("puts a namespace that is malformed or missing on the namespace's control", () => {
  app();
  const { fresh, name } = open(template, () => ({ version: 'v1', resource: 'configmaps' }));
  const namespace = use(() => bindControl(fresh, ['metadata', 'namespace'], new FormControl('')));
  name.setValue('fresh');
  const refusalOf = (text) => (namespace.setValue(text), fresh.save(), namespace.errors?.krmRefused.message);
  expect(['My Shop', 'nowhere', configMaps.namespace].map(refusalOf)).toEqual([
    'Not a valid name for a namespace',
    'No such namespace',
    undefined,
  ]);
  name.setValue('settings');
  fresh.save();
  expect(name.valid).toBe(false);
  namespace.setValue('another');
  expect(name.valid).toBe(true);
});

it("has an editor's edits, and tells its controls of a batch once", () => {
  app();
  const { fresh, colour } = open({ ...template, data: { colour: 'blue', size: 'small' } });
  const seen: unknown[] = [];
  colour.valueChanges.subscribe((value) => seen.push(value));
  fresh.batch(() => {
    fresh.rename(['data'], 'colour', 'shade');
    fresh.rename(['data'], 'size', 'colour');
  });
  expect([fresh.draft().data, seen]).toEqual([{ shade: 'blue', colour: 'small' }, ['small']]);
  expect(() => fresh.rename(['data'], 'colour', 'shade')).toThrow(/in use/);
  fresh.revert(['data']);
  expect([colour.value, fresh.unsaved(), fresh.isEditable(['metadata', 'name'])]).toEqual([
    'blue',
    false,
    true,
  ]);
});

it('changes nothing in a batch that throws', () => {
  app();
  const { fresh, colour } = open();
  const work = () => {
    fresh.set(['data', 'colour'], 'red');
    fresh.rename(['data'], 'absent', 'other');
  };
  expect(() => fresh.batch(work)).toThrow(/to rename/);
  expect([fresh.draft(), colour.value]).toEqual([template, '']);

  colour.setValue('green');
  expect(() => fresh.batch(() => (fresh.discard(), fresh.save()))).toThrow(/after batch/);
  expect([fresh.draft().data, colour.value, fresh.outcome()]).toEqual([
    { colour: 'green' },
    'green',
    undefined,
  ]);
});

it('takes a scope that is derived from its own form', () => {
  app();
  const { fresh, metadata } = use(() => {
    const fresh = injectNewObject<any>(() => ({ ...configMaps, namespace: metadata().namespace }), template);
    const metadata = fieldSignal(fresh, ['metadata'], { empty: { namespace: 'app', name: '' } });
    return { fresh, metadata };
  });
  metadata.update((now) => ({ ...now, name: 'settings' }));
  fresh.save();
  expect(metadata.causes().map(({ path }) => path)).toEqual([['metadata', 'name']]);
});

it("holds a save's refusal or success only against the scope that it was sent to", () => {
  const cluster = app();
  cluster.create(configMap('other', {}, 'shop'));
  const namespace = signal('app');
  const { fresh, name } = open(template, () => ({ ...configMaps, namespace: namespace() }));
  const turnTo = (next) => (namespace.set(next), TestBed.tick());
  name.setValue('settings');
  fresh.save();
  expect(name.valid).toBe(false);
  turnTo('shop');
  expect(name.valid).toBe(true);
  fresh.save();
  expect([fresh.outcome().type, fresh.blockedBy()]).toEqual(['saved', 'unchanged']);
  turnTo('search');
  expect(fresh.canSave()).toBe(true);
});

it('is clean again when all typing is cleared', () => {
  app();
  const { fresh, name, colour } = open();
  for (const text of ['x', '']) for (const control of [name, colour]) control.setValue(text);
  expect([fresh.draft(), fresh.unsaved()]).toEqual([template, false]);
});

it('sends one request for two clicks, and keeps typing during it', () => {
  vi.useFakeTimers();
  const cluster = app({}, [], { latencyMs: 50 });
  const { fresh, colour } = open({ ...template, metadata: { generateName: 'map-' } });
  fresh.save();
  fresh.save();
  colour.setValue('late');
  expect(fresh.blockedBy()).toBe('busy');
  vi.advanceTimersByTime(1000);
  expect([sent(cluster, 'create').length, fresh.outcome().type, colour.value, fresh.unsaved()]).toEqual([
    1,
    'saved',
    'late',
    true,
  ]);
});

it('follows its template until the first edit, outlasts its scope, and ends with the identity', () => {
  const [identity, shade, scope] = [signal<string | null>('alice'), signal('blue'), signal<any>(configMaps)];
  app({ identity });
  const { fresh, name, colour } = open(() => ({ ...template, data: { colour: shade() } }), scope);
  const after = (change) => (change(), TestBed.tick(), [name.value, colour.value, fresh.blockedBy()]);
  expect(after(() => shade.set('green'))).toEqual(['', 'green', undefined]);
  name.setValue('mine');
  expect(after(() => [shade.set('red'), scope.set(undefined)])).toEqual(['mine', 'green', 'unavailable']);
  expect(after(() => identity.set(null))).toEqual(['', '', 'unavailable']);
  expect([name.disabled, fresh.draft()]).toEqual([true, undefined]);
  expect(after(() => [identity.set('bob'), scope.set(configMaps)])).toEqual(['', 'red', undefined]);
});

it('refuses a template that is no manifest, and a misspelt option', () => {
  app();
  expect(() => open({ metadata: {} })).toThrow(/apiVersion and kind/);
  const options: any = { fieldmanager: 'page' };
  expect(() => use(() => injectNewObject(() => configMaps, template, options))).toThrow(/"fieldManager"/);
});

it("sends the nulls of a custom resource's template, also from a list that was edited", () => {
  const cluster = app();
  const charts = [{ version: '1' }, { values: { cpuLimit: null } }];
  const release = {
    apiVersion: 'example.com/v1',
    kind: 'Release',
    metadata: { name: 'a' },
    spec: { charts },
  };
  const scope = { group: 'example.com', version: 'v1', resource: 'releases', namespace: 'app' };
  const { fresh } = open(release, () => scope);
  fresh.set(['spec', 'charts', 0, 'version'], '2');
  fresh.save();
  expect(cluster.requests.at(-1).body).toMatchObject({ spec: { charts: [{ version: '2' }, charts[1]] } });
});
