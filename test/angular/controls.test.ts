// @vitest-environment jsdom
import {
  CONTAINERS,
  app,
  appContainer,
  configMap,
  render,
  settings,
  type,
  use,
  web,
  withContainers,
} from './support/app.js';
import { signal } from '@angular/core';
import { TestBed } from '@angular/core/testing';
import { FormArray, FormControl, FormGroup, ReactiveFormsModule, Validators } from '@angular/forms';
import { NEVER, startWith } from 'rxjs';
import { describe, expect, it, vi } from 'vitest';
import { bindControl, converted, injectEditor, provideKrm } from '../../src/angular/index.js';
import { keyedByName } from './support/cluster.js';

const text = () => new FormControl('', { nonNullable: true });

function bound<Control extends FormControl | FormGroup | FormArray>(scope, path, control: Control) {
  return use(() => {
    const editor = injectEditor<any>(typeof scope === 'function' ? scope : () => scope);
    return { editor, control: bindControl(editor, path, control) };
  });
}

const dataForm = () =>
  bound(settings, ['data'], new FormGroup({ colour: text(), size: text(), note: text() }));

describe('bindControl', () => {
  it('keeps typing, focus, caret and touched while other fields follow the server', async () => {
    const cluster = app();
    const page = await render(
      `<form [formGroup]="form"><input formControlName="colour" /><input formControlName="size" /></form>
       {{ form.controls.colour.errors?.krmConflict?.theirs }}`,
      () => ({
        form: bindControl(
          injectEditor<any>(() => settings),
          ['data'],
          new FormGroup({ colour: text(), size: text() }),
        ),
      }),
      [ReactiveFormsModule],
    );
    const [colour, size] = page.inputs();
    colour.dispatchEvent(new Event('blur'));
    type(colour, 'red');
    colour.setSelectionRange(1, 1);
    cluster.patch(settings, { data: { colour: 'green', size: 'large' } });
    await page.settled();
    expect([colour.value, colour.selectionStart, document.activeElement, size.value]).toEqual([
      'red',
      1,
      colour,
      'large',
    ]);
    expect([...colour.classList].sort()).toEqual(['ng-dirty', 'ng-invalid', 'ng-touched']);
    expect([size.classList.contains('ng-pristine'), page.element.textContent.trim()]).toEqual([
      true,
      'green',
    ]);
  });

  it('has no feedback loop in either direction', () => {
    const cluster = app();
    const { editor, control } = dataForm();
    const heard = [];
    control.controls.colour.valueChanges.subscribe((value) => heard.push(value));
    const set = vi.spyOn(editor, 'set');
    cluster.patch(settings, { data: { colour: 'green' } });
    cluster.patch(settings, { metadata: { labels: { a: 'b' } } });
    expect(set).not.toHaveBeenCalled();
    control.controls.colour.setValue('red');
    expect([heard, set.mock.calls]).toEqual([['green', 'red'], [[['data', 'colour'], 'red']]]);
  });

  it("writes what the app's own listener sets in answer to the server", () => {
    const cluster = app();
    const { editor, control } = dataForm();
    control.controls.size.valueChanges.subscribe((size) => control.controls.colour.setValue(`for ${size}`));
    cluster.patch(settings, { data: { size: 'large' } });
    expect(editor.state().patch).toEqual({ data: { colour: 'for large' } });
  });

  it('writes nothing for an empty control whose field is absent, and an empty text for one that is there', () => {
    app();
    const { editor, control } = dataForm();
    control.controls.note.setValue('x');
    control.controls.note.setValue('');
    control.disable();
    control.enable();
    expect([editor.state().patch, control.dirty]).toEqual([null, false]);
    control.patchValue({ colour: '', size: null });
    expect(editor.state().patch).toEqual({ data: { colour: '', size: null } });
  });

  it('shows a conflict on its control until it is resolved, beside other errors', () => {
    const cluster = app();
    const { editor, control } = dataForm();
    const { colour, size } = control.controls;
    colour.addValidators(Validators.minLength(4));
    colour.setValue('red');
    cluster.patch(settings, { data: { colour: 'green' } });
    colour.setValue('re');
    expect(colour.errors).toMatchObject({ minlength: {}, krmConflict: { mine: 're', theirs: 'green' } });
    expect([size.errors, control.errors]).toEqual([null, null]);
    editor.revert(colour.errors.krmConflict.path);
    expect([colour.value, control.valid, control.dirty]).toEqual(['green', true, false]);
  });

  it('shows a 422 on its control until that is edited, and on the group when it has no control', () => {
    const cluster = app({ editor: { policy: keyedByName } });
    const { editor, control } = bound(
      web,
      [...CONTAINERS, 0],
      new FormGroup({ name: text(), image: text() }),
    );
    const refuse = (field) => {
      cluster.setAdmission(({ invalid }) =>
        invalid(`spec.template.spec.containers[0].${field}`, 'Required value'),
      );
      editor.save();
    };
    control.controls.image.setValue('');
    refuse('image');
    expect([control.controls.image.errors, control.controls.name.errors, control.errors]).toMatchObject([
      { krmRefused: { message: 'Required value' } },
      null,
      null,
    ]);
    control.controls.image.setValue('app:2');
    expect(control.valid).toBe(true);
    refuse('env');
    expect([control.errors, control.controls.image.errors]).toMatchObject([{ krmRefused: {} }, null]);
  });

  it('stays on its container when a sidecar is inserted, and is disabled once that is gone', () => {
    const cluster = app({ editor: { policy: keyedByName } });
    const { editor, control } = bound(web, [...CONTAINERS, { name: 'app' }, 'image'], text());
    const sidecar = { name: 'sidecar', image: 'side:1' };
    control.setValue('app:2');
    cluster.patch(web, withContainers(sidecar, appContainer));
    editor.save();
    expect(cluster.get(web)).toMatchObject(withContainers(sidecar, { image: 'app:2' }));
    cluster.patch(web, withContainers(sidecar));
    expect([control.value, control.disabled]).toEqual(['', true]);
  });

  it('disables read-only fields and writes none, and leaves alone what the app disabled', () => {
    app();
    const metadata = new FormGroup({ name: text(), labels: new FormGroup({ tier: text(), own: text() }) });
    metadata.get('labels.own').disable();
    const { editor } = bound(settings, ['metadata'], metadata);
    metadata.patchValue({ name: 'other', labels: { tier: 'web' } });
    expect(['name', 'labels.tier', 'labels.own'].map((name) => metadata.get(name).disabled)).toEqual([
      true,
      false,
      true,
    ]);
    expect([metadata.getRawValue().name, editor.state().patch]).toEqual([
      'settings',
      { metadata: { labels: { tier: 'web' } } },
    ]);
  });

  it('disables a redacted field, and not the one beside it', () => {
    const metadata = { name: 'login', namespace: 'app', uid: 'u', resourceVersion: '1' };
    const added = {
      object: { apiVersion: 'v1', kind: 'Secret', metadata },
      redacted: [{ path: '/data/password', rev: 1 }],
    };
    const frames = [{ type: 'reset' }, { type: 'added', ...added }, { type: 'synced' }].map(
      (frame, index) => `data: ${JSON.stringify({ seq: index + 1, ...frame })}\n\n`,
    );
    const transport = () =>
      NEVER.pipe(startWith({ status: 200, headers: { 'content-type': 'text/event-stream' } }, ...frames));
    TestBed.configureTestingModule({ providers: [provideKrm({ gateway: '/stream', transport })] });
    const scope = { ...settings, resource: 'secrets', name: 'login' };
    const { control } = bound(scope, ['stringData'], new FormGroup({ password: text(), token: text() }));
    expect([control.controls.password.disabled, control.controls.token.disabled]).toEqual([true, false]);
  });

  it('starts afresh for another object, and finds the first draft again', () => {
    app().create(configMap('other', { colour: 'grey' }));
    const scope = signal(settings);
    const { editor, control } = bound(scope, ['data', 'colour'], text());
    const turnTo = (next) => {
      scope.set(next);
      TestBed.tick();
      return [control.value, control.dirty, control.touched, control.disabled];
    };
    control.setValue('red');
    control.markAsTouched();
    expect(turnTo({ ...settings, name: 'other' })).toEqual(['grey', false, false, false]);
    expect(editor.changes()).toEqual([]);
    expect(turnTo(undefined)).toEqual(['', false, false, true]);
    expect(turnTo(settings)).toEqual(['red', true, false, false]);
  });

  it('converts values without rewriting what was typed, and reports what JSON cannot hold', () => {
    const cluster = app();
    const asText = converted(text(), { format: (field) => String(field ?? ''), parse: Number });
    const { editor, control } = bound(web, ['spec', 'replicas'], asText);
    control.setValue('03');
    cluster.patch(web, { status: { replicas: 1 } });
    expect([control.value, editor.draft().spec.replicas]).toEqual(['03', 3]);
    control.setValue('3x');
    expect([control.value, control.errors]).toEqual([
      '3x',
      { krmInput: { message: expect.stringMatching(/NaN/) } },
    ]);
    control.setValue('4');
    expect([control.errors, editor.draft().spec.replicas]).toEqual([null, 4]);
  });

  it('ends with its component', () => {
    const cluster = app();
    const { control, destroy } = dataForm();
    const { editor } = dataForm();
    destroy();
    cluster.patch(settings, { data: { size: 'large' } });
    control.controls.colour.setValue('red');
    expect([control.value.size, editor.changes()]).toEqual(['small', []]);
  });

  it.each([
    [['data'], new FormControl('', { updateOn: 'blur' }), /updateOn: 'change'/],
    [['data'], new FormArray([]), /keyedRows/],
    ['data.colour', text(), /A path is an array/],
  ])('names a misuse at the call (%#)', (path, control, message) => {
    app();
    expect(() => bound(settings, path, control)).toThrow(message);
  });
});
