import { ChangeDetectionStrategy, Component, input } from '@angular/core';
import { FormField, form, required } from '@angular/forms/signals';
import { type InjectedDraft, fieldSignal, injectEditor, injectNewObject } from 'krm-rx/angular';
import { krmRules } from 'krm-rx/angular/signal-forms';
import { CACHES, type Cache, NEW_CACHE } from '../kinds';
import { Changes } from '../parts/changes';
import { CreateButton } from '../parts/create-button';
import { EditorFrame } from '../parts/editor-frame';
import { Field } from '../parts/field';
import { ObjectLinks } from '../parts/object-links';

function formOn(draft: InjectedDraft<Cache>) {
  const empty = { metadata: { namespace: '', name: '' }, spec: { size: null, persistent: false } };
  return form(fieldSignal(draft, [], { empty }), (path) => {
    krmRules(path, draft);
    required(path.metadata.namespace, { message: 'Required value' });
  });
}

@Component({
  selector: 'app-caches',
  imports: [Changes, CreateButton, EditorFrame, Field, FormField, ObjectLinks],
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    <app-object-links [scope]="caches" newLink="New cache" />
    <app-editor-frame [editor]="editor">
      @let cache = name() ? editForm : newForm;
      <form class="card">
        <app-field label="Namespace"><input [formField]="cache.metadata.namespace" /></app-field>
        <app-field label="Name"><input [formField]="cache.metadata.name" /></app-field>
        <app-field label="Size in GiB"><input type="number" [formField]="cache.spec.size" /></app-field>
        <app-field label="Persistent"
          ><input type="checkbox" [formField]="cache.spec.persistent"
        /></app-field>
        @if (!name()) {
          <app-create-button [draft]="fresh" [errors]="cache().errorSummary()" />
        }
      </form>
      <app-changes [editor]="editor" />
    </app-editor-frame>
  `,
})
export class CachesPage {
  readonly namespace = input<string>();
  readonly name = input<string>();
  protected readonly caches = CACHES;

  protected readonly editor = injectEditor<Cache>(() => {
    const name = this.name();
    return name ? { ...CACHES, namespace: this.namespace(), name } : undefined;
  });
  protected readonly editForm = formOn(this.editor);

  readonly fresh = injectNewObject<Cache>(() => CACHES, NEW_CACHE);
  protected readonly newForm = formOn(this.fresh);
}
