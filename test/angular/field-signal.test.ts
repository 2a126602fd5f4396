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
import { FormsModule } from '@angular/forms';
import { form } from '@angular/forms/signals';
import { describe, expect, it } from 'vitest';
import { fieldSignal, injectEditor } from '../../src/angular/index.js';

function field(scope, path, options?) {
  return use(() => {
    const editor = injectEditor<any>(() => scope);
    return { editor, value: fieldSignal(editor, path, options) as any };
  });
}

describe('fieldSignal', () => {
  it('refuses a dotted path at the call', () => {
    app();
    expect(() => field(settings, 'data.colour')).toThrow(
      expect.objectContaining({ code: 'INVALID_ARGUMENT' }),
    );
  });

  it('works with ngModel, and typing outlasts an update of another field', async () => {
    const cluster = app();
    const page = await render(
      '<input [(ngModel)]="colour" /><input [(ngModel)]="size" />',
      () => {
        const editor = injectEditor<any>(() => settings);
        return {
          editor,
          colour: fieldSignal(editor, ['data', 'colour']),
          size: fieldSignal(editor, ['data', 'size']),
        };
      },
      [FormsModule],
    );
    type(page.inputs()[0], 'red');
    cluster.patch(settings, { data: { size: 'large' } });
    await page.settled();
    expect(page.inputs().map(({ value }) => value)).toEqual(['red', 'large']);
    expect([page.editor.state().patch, page.colour.changed(), page.size.changed()]).toEqual([
      { data: { colour: 'red' } },
      true,
      false,
    ]);
  });

  it('leaves the empty text of a copied row alone when another row is removed', () => {
    const cluster = app();
    const claims = [{ storageClassName: '', size: 1 }, { size: 2 }];
    cluster.patch(web, { spec: { claims: [...claims, { size: 3 }] } });
    const { editor, value } = field(web, ['spec', 'claims']);
    value.update((rows) => rows.map((row) => ({ ...row })).slice(0, 2));
    expect(editor.state().patch).toEqual({ spec: { claims } });
  });

  it('does not give a copied row the empty text of one that looks the same', () => {
    const cluster = app();
    const claims = [{ size: 1 }, { size: 1, storageClassName: '' }];
    cluster.patch(web, { spec: { claims: [...claims, { size: 3 }] } });
    const { editor, value } = field(web, ['spec', 'claims'], { empty: [{ storageClassName: '' }] });
    value.update((rows) => rows.map((row) => ({ ...row })).slice(0, 2));
    expect(editor.state().patch).toEqual({ spec: { claims } });
  });

  it('tells of its conflict and causes', () => {
    const cluster = app();
    const { editor, value } = field(settings, ['data', 'colour']);
    value.update((colour) => `dark ${colour}`);
    cluster.patch(settings, { data: { colour: 'green' } });
    expect(value.conflict()).toMatchObject({ mine: 'dark blue', theirs: 'green' });
    editor.keepLocal(['data', 'colour']);
    cluster.setAdmission(({ invalid }) => invalid('data[colour]', 'Too long'));
    editor.save();
    expect([value.conflict(), value.causes()]).toMatchObject([undefined, [{ message: 'Too long' }]]);
  });

  it('shows the empty value for what is absent, and never writes it', () => {
    app();
    const { editor, value } = field(web, ['spec'], {
      empty: { paused: false, minReadySeconds: 0, strategy: { type: '' } },
    });
    expect(value()).toMatchObject({ replicas: 2, paused: false, minReadySeconds: 0, strategy: { type: '' } });
    value.update((spec) => ({ ...spec, replicas: 3, minReadySeconds: 5, strategy: { type: 'R' } }));
    value.update((spec) => ({ ...spec, minReadySeconds: null, strategy: { type: '' } }));
    expect([editor.state().patch, value().minReadySeconds]).toEqual([{ spec: { replicas: 3 } }, null]);
  });

  it('edits below a map that is read-only as a whole, and refuses a read-only field', () => {
    app();
    const { editor, value } = field(settings, ['metadata']);
    value.update((metadata) => ({ ...metadata, labels: { tier: 'web' } }));
    expect(() => value.update((metadata) => ({ ...metadata, name: 'other' }))).toThrow(
      /metadata.name is read-only/,
    );
    expect([value.editable(), value().name, editor.state().patch]).toEqual([
      false,
      'settings',
      { metadata: { labels: { tier: 'web' } } },
    ]);
  });

  it('refuses a value while there is no draft, and one that is not JSON', () => {
    app();
    expect(() => field({ ...settings, name: 'none' }, ['data', 'a']).value.set('x')).toThrow(/not-found/);
    expect(() => field(settings, ['data', 'a']).value.set(new Date())).toThrow(/JSON cannot hold Date/);
  });

  it('keeps an empty map that is added on purpose', () => {
    app();
    const { editor, value } = field(web, ['spec', 'template', 'spec', 'volumes'], { empty: [] });
    value.set([{ name: 'tmp', emptyDir: {} }]);
    expect(editor.draft().spec.template.spec.volumes).toEqual([{ name: 'tmp', emptyDir: {} }]);
  });

  it("is a Signal Form's model, whose rows keep their state when the server moves them", () => {
    const cluster = app({ editor: { policy: keyedByName } });
    const { editor, model, fields } = use(() => {
      const editor = injectEditor<any>(() => web);
      const model = fieldSignal(editor, [...CONTAINERS, { name: 'app' }], {
        empty: { image: '', env: [{ name: '', value: '' }] },
      });
      return { editor, model, fields: form(model) };
    });
    fields.env[1].value().value.set('typed');
    fields.env[1].value().markAsTouched();
    const before = model();
    cluster.patch(web, { status: { replicas: 1 } });
    expect(model()).toBe(before);

    const [a, b] = appContainer.env;
    cluster.patch(web, withContainers({ ...appContainer, env: [{ name: 'Z' }, a, { ...b, extra: 'x' }] }));
    const rows = [...fields.env].map((row) => [row.value().value(), row.value().touched()]);
    expect(rows).toEqual([
      ['', false],
      ['1', false],
      ['typed', true],
    ]);
    fields.image().value.set('app:2');
    expect(
      editor
        .changes()
        .map(({ value }) => value)
        .sort(),
    ).toEqual(['app:2', 'typed']);
  });
});
