// @vitest-environment jsdom
import {
  CONTAINERS,
  app,
  appContainer,
  keyedByName,
  render,
  type,
  use,
  web,
  withContainers,
} from './support/app.js';
import { FormArray, FormControl, FormGroup, ReactiveFormsModule } from '@angular/forms';
import fc from 'fast-check';
import { TestBed } from '@angular/core/testing';
import { describe, expect, it } from 'vitest';
import { bindControl, injectEditor, keyedRows } from '../../src/angular/index.js';
import { readOnlyPolicy, readPath } from '../../src/index.js';

const ENV = [...CONTAINERS, { name: 'app' }, 'env'];
const [A, B] = appContainer.env;
const text = (value = '') => new FormControl(value, { nonNullable: true });
const variable = (name = '', value = '') => new FormGroup({ name: text(name), value: text(value) });
const envRows = () => keyedRows(new FormArray<ReturnType<typeof variable>>([]), { row: variable });

function makeEnv() {
  const editor = injectEditor<any>(() => web);
  return {
    editor,
    env: bindControl(editor, ENV, envRows()),
    list: () => readPath(editor.draft(), ENV) as any[],
  };
}

function start(policy: object = keyedByName) {
  const cluster = app({ editor: { policy } });
  return { cluster, setEnv: (...env) => cluster.patch(web, withContainers({ ...appContainer, env })) };
}

describe('keyedRows', () => {
  it('keeps a row, its element, focus and typing when the server inserts one before it', async () => {
    const { setEnv } = start();
    const page = await render(
      `@for (row of env.controls; track row) { <p [formGroup]="row"><input formControlName="value" /></p> }`,
      makeEnv,
      [ReactiveFormsModule],
    );
    const [, second] = page.inputs();
    second.dispatchEvent(new Event('blur'));
    type(second, 'typed');
    setEnv({ name: 'Z', value: '0' }, { ...A, value: 'new' }, B);
    await page.settled();
    expect(page.inputs().map(({ value }) => value)).toEqual(['0', 'new', 'typed']);
    expect(document.activeElement).toBe(page.inputs()[2]);
    expect([page.inputs()[2] === second, page.env.at(2).touched]).toEqual([true, true]);
    type(second, 'typed on');
    expect(page.editor.changes()).toMatchObject([
      { path: [...ENV, { name: 'B' }, 'value'], value: 'typed on' },
    ]);
  });

  it('keeps a row while its key is retyped, through an empty and a repeated name', () => {
    const { cluster } = start();
    const { editor, env, list } = use(makeEnv);
    const [first, second] = env.controls;
    for (const name of ['', 'B', 'BC']) {
      first.controls.name.setValue(name);
      cluster.patch(web, { status: { replicas: name.length } });
      expect(env.controls[0]).toBe(first);
      expect(env.controls[1]).toBe(second);
    }
    expect([list(), editor.conflicts()]).toEqual([[{ name: 'BC', value: '1' }, B], []]);
  });

  it('writes nothing for a blank row, which outlasts events until it is filled', () => {
    const { setEnv } = start();
    const { editor, env, list } = use(makeEnv);
    const row = variable();
    env.push(row);
    setEnv(A, B, { name: 'C' });
    expect([editor.changes(), env.controls.indexOf(row)]).toEqual([[], 3]);
    row.controls.name.setValue('D');
    expect(list().slice(2)).toEqual([{ name: 'C' }, { name: 'D' }]);
    row.controls.name.setValue('');
    expect([editor.changes(), env.length]).toEqual([[], 4]);
  });

  it("writes the app's pushes, removals and moves, and keeps fields that have no control", () => {
    const { setEnv } = start();
    const fromSecret = { name: 'S', valueFrom: { secretKeyRef: { name: 's', key: 'k' } } };
    setEnv(A, B, fromSecret);
    const { editor, env, list } = use(makeEnv);
    env.push(variable('N', 'n'));
    env.removeAt(0);
    const moved = env.at(1);
    env.removeAt(1);
    env.insert(0, moved);
    expect([list(), env.dirty]).toEqual([[fromSecret, B, { name: 'N', value: 'n' }], true]);
    editor.discard();
    expect([env.value.map(({ name }) => name), env.dirty]).toEqual([['A', 'B', 'S'], false]);
  });

  it('puts a conflict and a 422 on the right row after the rows have shifted', () => {
    const { cluster, setEnv } = start();
    const { editor, env } = use(makeEnv);
    const errors = () => env.controls.map(({ controls }) => Object.keys(controls.value.errors ?? {}).join());
    env.at(0).controls.value.setValue('mine');
    setEnv({ name: 'Z' }, { ...A, value: 'theirs' }, B);
    expect([errors(), env.errors]).toEqual([['', 'krmConflict', ''], null]);
    editor.keepLocal(editor.conflicts()[0].path);
    cluster.setAdmission(({ invalid }) =>
      invalid('spec.template.spec.containers[0].env[2].value', 'Too long'),
    );
    editor.save();
    setEnv({ ...A, value: 'theirs' }, B);
    expect(errors()).toEqual(['', 'krmRefused']);
  });

  it('shows on the array a conflict over a row that was removed here', () => {
    const { setEnv } = start();
    const { env } = use(makeEnv);
    env.removeAt(0);
    setEnv({ ...A, value: 'theirs' }, B);
    expect([env.errors, env.at(0).valid]).toMatchObject([{ krmConflict: { mine: undefined } }, true]);
  });

  it('nests, and pairs rows without keys by position', () => {
    const { cluster } = start();
    const row = () =>
      new FormGroup({
        image: text(),
        env: envRows(),
        args: keyedRows(new FormArray<FormControl>([]), { row: text }),
      });
    const { editor, containers } = use(() => {
      const editor = injectEditor<any>(() => web);
      const array = keyedRows(new FormArray<ReturnType<typeof row>>([]), { row });
      return { editor, containers: bindControl(editor, CONTAINERS, array) };
    });
    const { env, args } = containers.at(0).controls;
    env.at(1).controls.value.setValue('typed');
    args.push(text('-v'));
    cluster.patch(web, withContainers({ name: 'sidecar', image: 'side:1' }, appContainer));
    args.at(0).setValue('-vv');
    expect(containers.at(1).controls.env).toBe(env);
    expect(readPath(editor.draft(), CONTAINERS)).toEqual([
      { name: 'sidecar', image: 'side:1' },
      { ...appContainer, env: [A, { ...B, value: 'typed' }], args: ['-vv'] },
    ]);
  });

  it('is disabled where the list is read-only, and undoes a change to its rows', () => {
    start(readOnlyPolicy);
    const { editor, env } = use(makeEnv);
    env.removeAt(0);
    expect([env.disabled, env.getRawValue(), editor.changes()]).toEqual([true, [A, B], []]);
  });

  it('shows exactly the draft after any mix of typing and events', () => {
    const name = fc.constantFrom('A', 'B', 'C', 'D');
    const step = fc.oneof(
      fc.record({
        server: fc.uniqueArray(fc.record({ name, value: name }, { noNullPrototype: true }), {
          selector: (item) => item.name,
        }),
      }),
      fc.record({
        at: fc.nat(4),
        field: fc.constantFrom('name', 'value'),
        text: fc.oneof(name, fc.constant('')),
      }),
      fc.record({ remove: fc.nat(4) }),
      fc.record({ push: fc.constantFrom('', 'A', 'E') }),
    );
    const isFilled = ({ name, value }) => Boolean(name || value);
    fc.assert(
      fc.property(fc.array(step, { maxLength: 15 }), (steps: any[]) => {
        TestBed.resetTestingModule();
        const { setEnv } = start();
        const { env, list } = use(makeEnv);
        for (const each of steps) {
          const control = env.at(each.at)?.get(each.field ?? 'none');
          if (each.server) setEnv(...each.server);
          else if ('remove' in each) env.removeAt(each.remove);
          else if ('push' in each) env.push(variable(each.push));
          else control?.setValue(each.text);
          if (control)
            expect([control.value, env.controls.includes(control.parent as never)]).toEqual([
              each.text,
              true,
            ]);
          const items = (list() ?? []).map((item) => ({ name: '', value: '', ...item }));
          expect(env.getRawValue().filter(isFilled)).toEqual(items.filter(isFilled));
        }
      }),
      { numRuns: 60 },
    );
  });
});
