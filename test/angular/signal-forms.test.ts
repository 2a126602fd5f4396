// @vitest-environment jsdom
import {
  CONTAINERS,
  app,
  appContainer,
  configMap,
  configMaps,
  keyedByName,
  render,
  settings,
  type,
  use,
  web,
  withContainers,
} from './support/app.js';
import { signal } from '@angular/core';
import { TestBed } from '@angular/core/testing';
import { FormField, form, required } from '@angular/forms/signals';
import { describe, expect, it, vi } from 'vitest';
import { fieldSignal, injectEditor, injectNewObject } from '../../src/angular/index.js';
import { krmRules } from '../../src/angular/signal-forms/index.js';

const APP = [...CONTAINERS, { name: 'app' }];
const container = { image: '', env: [{ name: '', value: '' }] };
const [a, b] = appContainer.env;

function formOn(editor, path, empty, more?) {
  const model = fieldSignal<any, any, any>(editor, path, { empty });
  const fields: any = form(model, (root) => {
    krmRules(root, editor);
    more?.(root);
  });
  return { editor, fields };
}
const open = (scope, path, empty, more?) =>
  use(() =>
    formOn(
      injectEditor(() => scope),
      path,
      empty,
      more,
    ),
  );
const kinds = (field) =>
  field()
    .errors()
    .map(({ kind }) => kind);

describe('krmRules', () => {
  it('puts a conflict on its field, in a row that has moved, until it is resolved', () => {
    const cluster = app({ editor: { policy: keyedByName } });
    const { editor, fields } = open(web, APP, container);
    fields.env[1].value().value.set('mine');
    cluster.patch(web, withContainers({ ...appContainer, env: [{ ...b, value: 'theirs' }, a] }));
    const [error, ...others] = fields().errorSummary();
    expect([error.fieldTree === fields.env[0].value, others.length, fields().valid()]).toEqual([
      true,
      0,
      false,
    ]);
    expect([error.kind, error.conflict.theirs]).toEqual(['krmConflict', 'theirs']);
    editor.keepLocal(error.conflict.path);
    expect(fields().valid()).toBe(true);
  });

  it('puts a conflict over a whole list on the list and on its inputs', () => {
    const cluster = app();
    const { fields } = open(web, ['spec', 'template', 'spec'], { containers: [container] });
    fields.containers[0].image().value.set('mine');
    cluster.patch(web, withContainers({ ...appContainer, image: 'theirs' }));
    expect([fields, fields.containers, fields.containers[0], fields.containers[0].image].map(kinds)).toEqual([
      [],
      ['krmConflict'],
      [],
      ['krmConflict'],
    ]);
  });

  it("puts a refusal on its field, or else on the nearest, beside the app's own rules", () => {
    const cluster = app({ editor: { policy: keyedByName } });
    const { editor, fields } = open(web, APP, container, (path) => required(path.image));
    const refuse = (field) => {
      cluster.setAdmission(({ invalid }) =>
        invalid(`spec.template.spec.containers[0].${field}`, 'Required value'),
      );
      editor.save();
    };
    cluster.patch(web, withContainers({ ...appContainer, workingDir: '/app' }));
    editor.remove([...APP, 'workingDir']);
    fields.image().value.set('');
    refuse('workingDir');
    expect([kinds(fields), kinds(fields.image)]).toEqual([['krmRefused'], ['required']]);
    refuse('image');
    expect([kinds(fields), kinds(fields.image)]).toEqual([[], ['krmRefused', 'required']]);
    expect(fields.image().errors()[0].message).toBe('Required value');
    fields.image().value.set('app:2');
    expect(fields().valid()).toBe(true);
  });

  it('disables read-only fields but not their editable neighbours, and all without a draft', () => {
    app();
    const empty = { name: '', labels: { tier: '' } };
    const [{ fields }, absent] = [settings, { ...settings, name: 'none' }].map((scope) =>
      open(scope, ['metadata'], empty),
    );
    expect(
      [fields.name, fields.labels.tier, absent.fields.labels.tier].map((field) => field().disabled()),
    ).toEqual([true, false, true]);
  });

  it('is dirty where the draft differs from the server, and so clean after a save', async () => {
    app();
    const page = await render(
      '<input [formField]="fields.colour" /> <input [formField]="fields.size" />',
      () =>
        formOn(
          injectEditor(() => settings),
          ['data'],
          { colour: '', size: '' },
        ),
      [FormField],
    );
    const { editor, fields } = page;
    const dirtyAfter = async (action) => {
      action();
      await page.settled();
      return [fields, fields.colour, fields.size].map((field) => field().dirty());
    };
    const [colour] = page.inputs();
    expect(await dirtyAfter(() => type(colour, 'red'))).toEqual([true, true, false]);
    expect(await dirtyAfter(() => editor.save())).toEqual([false, false, false]);
    expect(await dirtyAfter(() => type(colour, 'red'))).toEqual([false, false, false]);
    expect(await dirtyAfter(() => editor.set(['data', 'size'], 'large'))).toEqual([true, false, true]);
    expect(await dirtyAfter(() => editor.discard())).toEqual([false, false, false]);
  });

  it('keeps the focus in a row that the server moves, and lets a row go', async () => {
    const cluster = app({ editor: { policy: keyedByName } });
    const page = await render(
      '@for (row of fields.env; track row) { <input [formField]="row.value" /> }',
      () =>
        formOn(
          injectEditor(() => web),
          APP,
          container,
        ),
      [FormField],
    );
    const [, second] = page.inputs();
    type(second, 'typed');
    for (const env of [[b, a], [a, b], [b]]) {
      cluster.patch(web, withContainers({ ...appContainer, env }));
      await page.settled();
      expect([page.inputs()[env.indexOf(b)], document.activeElement, second.value]).toEqual([
        second,
        second,
        'typed',
      ]);
    }
  });

  it('keeps a new entry that is typed into and cleared', () => {
    app();
    const { editor, fields } = open(settings, ['data'], { unused: '' });
    fields().value.update((data) => ({ ...data, added: '' }));
    fields.added().value.set('x');
    fields.added().value.set('');
    expect(editor.state().patch).toEqual({ data: { added: '' } });
  });

  it('serves a create form', () => {
    const cluster = app();
    const template = { apiVersion: 'v1', kind: 'ConfigMap', metadata: {} };
    const { editor, fields } = use(() =>
      formOn(
        injectNewObject(() => configMaps, template),
        [],
        { metadata: { name: '' }, data: { colour: '' } },
      ),
    );
    fields.metadata.name().value.set('settings');
    editor.save();
    TestBed.tick();
    expect([kinds(fields.metadata.name), fields().dirty()]).toEqual([['krmRefused'], true]);
    fields.metadata.name().value.set('fresh');
    fields.data.colour().value.set('red');
    editor.save();
    TestBed.tick();
    expect([
      cluster.get<any>({ ...settings, name: 'fresh' }).data,
      fields().dirty(),
      fields().valid(),
    ]).toEqual([{ colour: 'red' }, false, true]);
  });

  it('starts anew with another object: untouched, and with its fillers', () => {
    app().create(configMap('other'));
    const name = signal('settings');
    const { fields } = use(() =>
      formOn(
        injectEditor(() => ({ ...settings, name: name() })),
        ['data'],
        { shape: 'round' },
      ),
    );
    fields.shape().value.set('');
    fields.shape().markAsTouched();
    TestBed.tick();
    expect([fields.shape().value(), fields().touched()]).toEqual(['', true]);
    name.set('other');
    TestBed.tick();
    expect([fields.shape().value(), fields().touched()]).toEqual(['round', false]);
  });

  it('shows no touched field in a create form that was discarded', () => {
    app();
    const template = { apiVersion: 'v1', kind: 'ConfigMap', metadata: {} };
    const { editor, fields } = use(() =>
      formOn(
        injectNewObject(() => configMaps, template),
        ['metadata'],
        { name: '' },
      ),
    );
    fields.name().value.set('fresh');
    fields.name().markAsTouched();
    editor.discard();
    TestBed.tick();
    expect(fields.name().touched()).toBe(false);
  });

  it('reads no scope while its component is being made, when a required input has no value', () => {
    app();
    const scope = vi.fn(() => settings);
    TestBed.runInInjectionContext(() => formOn(injectEditor(scope), ['data'], { colour: '' }));
    expect(scope).not.toHaveBeenCalled();
  });

  it("takes a model of the app's own with its place in the draft", () => {
    const cluster = app();
    const { editor, fields } = use(() => {
      const editor = injectEditor(() => settings);
      return { editor, fields: form(signal({ colour: '' }), (path) => krmRules(path, editor, ['data'])) };
    });
    editor.set(['data', 'colour'], 'mine');
    cluster.patch(settings, { data: { colour: 'theirs' } });
    expect(kinds(fields.colour)).toEqual(['krmConflict']);
  });

  it("refuses a model whose place it cannot know, another editor's, and a model in the editor's place", () => {
    app();
    const [editor, other] = use(() => [injectEditor(() => settings), injectEditor(() => web)]);
    const misuse = (model, given) => () => use(() => form(model, (path) => krmRules(path, given)));
    expect(misuse(signal({}), editor)).toThrow(/fieldSignal\(\) of the same editor/);
    expect(misuse(fieldSignal(other, ['spec']), editor)).toThrow(/of the same editor/);
    expect(misuse(signal({}), fieldSignal(editor, ['data']))).toThrow(/injectEditor/);
  });
});
