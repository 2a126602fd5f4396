import { ChangeDetectionStrategy, Component, computed, input, linkedSignal } from '@angular/core';
import { FormsModule } from '@angular/forms';
import { type Path, readPath } from 'krm-rx';
import { type InjectedEditor, fieldSignal } from 'krm-rx/angular';
import { MultilineText } from './multiline-text';

@Component({
  selector: 'app-entry',
  imports: [FormsModule, MultilineText],
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    @let value = field();
    <div class="field">
      <span class="mono">{{ key() }}</span>
      <textarea
        appMultiline
        [attr.aria-label]="key()"
        [class.changed]="value.changed()"
        [attr.aria-invalid]="!!value.conflict() || value.causes().length > 0"
        [ngModel]="value()"
        (ngModelChange)="value.set($event)"
        [disabled]="!value.editable()"
      ></textarea>
      <button class="plain" [attr.aria-label]="'Remove ' + key()" (click)="value.set(null)">✕</button>
    </div>
    <p class="problem">{{ value.causes().at(0)?.message }}</p>
  `,
})
export class Entry {
  readonly editor = input.required<InjectedEditor>();
  readonly map = input.required<Path>();
  readonly key = input.required<string>();
  protected readonly field = computed(() => fieldSignal(this.editor(), [...this.map(), this.key()] as Path));
}

/** A map of texts, such as labels or a ConfigMap's data. */
@Component({
  selector: 'app-entries',
  imports: [Entry, FormsModule, MultilineText],
  changeDetection: ChangeDetectionStrategy.OnPush,
  host: {
    class: 'card',
    role: 'group',
    '[attr.aria-label]': 'heading()',
    '(window:beforeunload)': 'askBeforeUnload($event)',
  },
  template: `
    <h2>{{ heading() }}</h2>
    <ng-content />
    @for (key of keys(); track key) {
      <app-entry [editor]="editor()" [map]="path()" [key]="key" />
    }
    <form class="field" (ngSubmit)="add()">
      <input name="key" aria-label="New key" placeholder="New key" [(ngModel)]="newKey" />
      <textarea
        appMultiline
        name="value"
        aria-label="New value"
        placeholder="Value"
        [(ngModel)]="newValue"
      ></textarea>
      <button [disabled]="!canAdd()">Add</button>
    </form>
    <p role="status" class="muted">{{ note() }}</p>
  `,
})
export class Entries {
  readonly heading = input.required<string>();
  readonly editor = input.required<InjectedEditor>();
  readonly path = input.required<Path>();
  /** Keys that the projected content shows. */
  readonly except = input<readonly unknown[]>([]);
  // What was typed for one object must not be added to the next.
  protected readonly newKey = linkedSignal({ source: () => this.editor().editor(), computation: () => '' });
  protected readonly newValue = linkedSignal({ source: () => this.editor().editor(), computation: () => '' });
  protected readonly keys = computed(() =>
    Object.keys(readPath(this.editor().draft(), this.path()) ?? {})
      .filter((key) => !this.except().includes(key))
      .sort(),
  );
  readonly #newPath = computed((): Path => [...this.path(), this.newKey().trim()]);

  protected readonly canAdd = computed(() => {
    const key = this.newKey().trim();
    return key !== '' && !this.keys().includes(key) && this.editor().isEditable(this.#newPath());
  });

  /** The two boxes are no part of the draft, so neither Save nor the stored draft has their text. */
  protected readonly note = computed(() => {
    if (this.newKey() === '' && this.newValue() === '') return '';
    const isTaken = [...this.keys(), ...this.except()].includes(this.newKey().trim());
    return isTaken ? 'This key exists already.' : 'This entry is not saved until you add it.';
  });

  protected askBeforeUnload(event: Event): void {
    if (this.note()) event.preventDefault();
  }

  protected add(): void {
    this.editor().set(this.#newPath(), this.newValue());
    this.newKey.set('');
    this.newValue.set('');
  }
}
