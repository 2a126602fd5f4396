import { ChangeDetectionStrategy, Component, inject, input, signal } from '@angular/core';
import { FormField, form, required } from '@angular/forms/signals';
import { Router } from '@angular/router';
import type { ObjectMeta } from 'krm-rx';
import { fieldSignal, injectEditor, injectNewObject } from 'krm-rx/angular';
import { krmRules } from 'krm-rx/angular/signal-forms';
import { Changes } from '../parts/changes';
import { EditorFrame } from '../parts/editor-frame';
import { Field } from '../parts/field';
import { ObjectLinks } from '../parts/object-links';

interface Cache {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  spec: { size?: number; persistent?: boolean };
}

const CACHES = { group: 'example.com', version: 'v1', resource: 'caches' };
const TEMPLATE = { apiVersion: 'example.com/v1', kind: 'Cache', metadata: {}, spec: { size: 1 } };

/** Lists, creates and edits a custom resource, that of caches.crd.yaml. */
@Component({
  selector: 'app-caches',
  imports: [Changes, EditorFrame, Field, FormField, ObjectLinks],
  changeDetection: ChangeDetectionStrategy.OnPush,
  host: { class: 'split' },
  template: `
    <app-object-links [scope]="caches" />
    @if (name(); as name) {
      <app-editor-frame [editor]="editor" [name]="name" [namespace]="namespace() ?? ''">
        <section class="card">
          <app-field label="Size in GiB"><input type="number" [formField]="edit.size" /></app-field>
          <app-field label="Persistent"><input type="checkbox" [formField]="edit.persistent" /></app-field>
        </section>
        <app-changes [editor]="editor" />
      </app-editor-frame>
    } @else {
      <form novalidate (submit)="create(); $event.preventDefault()">
        <h1><span class="muted">default /</span> New cache</h1>
        <section class="card">
          <app-field label="Name"><input [formField]="add.metadata.name" /></app-field>
          <app-field label="Size in GiB"><input type="number" [formField]="add.spec.size" /></app-field>
          <p class="problem" role="alert">{{ failure() }}</p>
          <button class="primary end" [disabled]="!fresh.canSave() || add().invalid()">Create</button>
        </section>
      </form>
    }
  `,
})
export class CachesPage {
  readonly namespace = input<string>();
  readonly name = input<string>();
  protected readonly caches = CACHES;
  readonly #router = inject(Router);

  protected readonly editor = injectEditor<Cache>(() => {
    const name = this.name();
    return name ? { ...CACHES, namespace: this.namespace(), name } : undefined;
  });
  readonly #spec = fieldSignal(this.editor, ['spec'], { empty: { size: null, persistent: false } });
  protected readonly edit = form(this.#spec, (path) => krmRules(path, this.editor));

  readonly fresh = injectNewObject<Cache>(() => ({ ...CACHES, namespace: 'default' }), TEMPLATE);
  readonly #model = fieldSignal(this.fresh, [], { empty: { metadata: { name: '' }, spec: { size: null } } });
  protected readonly add = form(this.#model, (path) => {
    krmRules(path, this.fresh);
    required(path.metadata.name, { message: 'Give it a name.' });
  });
  protected readonly failure = signal('');

  protected create(): void {
    const { name } = this.#model().metadata;
    this.fresh.save().subscribe((outcome) => {
      this.failure.set('error' in outcome ? outcome.error.message : '');
      if (outcome.type === 'saved') void this.#router.navigate(['/caches', 'default', name]);
    });
  }
}
