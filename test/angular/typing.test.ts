// @vitest-environment jsdom
import {
  CONTAINERS,
  app,
  appContainer,
  keyedByName,
  render,
  settings,
  type,
  use,
  web,
  withContainers,
} from './support/app.js';
import { FormArray, FormControl, FormGroup, FormsModule, ReactiveFormsModule } from '@angular/forms';
import { describe, expect, it } from 'vitest';
import { bindControl, fieldSignal, injectEditor, keyedRows } from '../../src/angular/index.js';

/** As a browser does, and jsdom does not: a number input with such text has no value, and says that it is bad. */
function typeNumber(input, text) {
  const badInput = Number.isNaN(Number(text));
  Object.defineProperty(input, 'validity', { value: { badInput }, configurable: true });
  type(input, badInput ? '' : text);
}

describe.each([
  {
    binding: '[formControl]="replicas"',
    bind: (editor) =>
      bindControl(editor, ['spec'], new FormGroup({ replicas: new FormControl() })).controls.replicas,
    errorOf: (control) => control.errors?.krmInput.message,
  },
  {
    binding: '[(ngModel)]="replicas"',
    bind: (editor) => fieldSignal(editor, ['spec', 'replicas']),
    errorOf: (field) => field.inputError(),
  },
])('a number input with $binding', ({ binding, bind, errorOf }) => {
  it('makes an error and no edit of text that is no number, and removes the field when it is emptied', async () => {
    const cluster = app();
    const make = () => {
      const editor = injectEditor<any>(() => web);
      return { editor, replicas: bind(editor) };
    };
    const page = await render(`<input type="number" ${binding} />`, make, [FormsModule, ReactiveFormsModule]);
    const [input] = page.inputs();
    const after = async (action) => {
      action();
      await page.settled();
      return [page.editor.draft().spec.replicas, errorOf(page.replicas)];
    };
    expect(await after(() => typeNumber(input, '2-'))).toEqual([2, 'Enter a number.']);
    input.blur();
    expect(await after(() => cluster.patch(web, { status: { replicas: 1 } }))).toEqual([
      2,
      'Enter a number.',
    ]);
    expect(await after(() => typeNumber(input, ''))).toEqual([undefined, undefined]);
    expect(await after(() => typeNumber(input, '-'))).toEqual([undefined, 'Enter a number.']);
    expect(await after(() => typeNumber(input, '3'))).toEqual([3, undefined]);
    typeNumber(input, '3e');
    expect(await after(() => page.editor.discard())).toEqual([2, undefined]);
    expect(input.value).toBe('2');
  });
});

describe.each([
  {
    name: 'a control',
    bind: (editor, path) => bindControl(editor, path, new FormControl('')),
    set: 'setValue',
  },
  { name: 'a field signal', bind: (editor, path) => fieldSignal(editor, path), set: 'set' },
])('$name that is typed into and cleared', ({ bind, set }) => {
  it.each([
    [['data', 'added'], '', ''],
    [['data', 'added'], 'first', ''],
    [['spec', 'selector', 'added'], '', ''],
    [['spec', 'optional'], 'first', undefined],
    [['data', 'optional'], null, undefined],
  ])('at %j, which the app had set to %j, leaves %j', (path, added, left) => {
    app();
    const editor = use(() => injectEditor<any>(() => settings));
    editor.set(path, added);
    const input = use(() => bind(editor, path));
    for (const text of ['x', '', 'y', '']) input[set](text);
    expect(path.reduce((value, key) => value?.[key], editor.draft())).toBe(left);
  });
});

it('keeps the focus in a row of a FormArray that is moved, whichever way', async () => {
  const cluster = app({ editor: { policy: keyedByName } });
  const row = () => new FormGroup({ name: new FormControl(''), value: new FormControl('') });
  const page = await render(
    '@for (row of env.controls; track row) { <p [formGroup]="row"><input formControlName="value" /></p> }',
    () => {
      const rows = keyedRows(new FormArray([]), { row });
      return {
        env: bindControl(
          injectEditor<any>(() => web),
          [...CONTAINERS, 0, 'env'],
          rows,
        ),
      };
    },
    [ReactiveFormsModule],
  );
  const [first] = page.inputs();
  type(first, 'typed');
  for (const [index, env] of [appContainer.env.toReversed(), appContainer.env].entries()) {
    cluster.patch(web, withContainers({ ...appContainer, env }));
    await page.settled();
    expect([page.inputs().indexOf(first), document.activeElement === first]).toEqual([1 - index, true]);
  }
});
