import { ChangeDetectionStrategy, Component, computed, contentChild, input } from '@angular/core';
import { FormField } from '@angular/forms/signals';

/** A label and the errors of the Signal Forms input within: its validators', a conflict, and the server's refusal. */
@Component({
  selector: 'app-field',
  changeDetection: ChangeDetectionStrategy.OnPush,
  host: { '[class.dirty]': 'state().dirty()', '[class.invalid]': 'state().invalid()' },
  template: `
    <label class="field"
      ><span>{{ label() }}</span
      ><ng-content
    /></label>
    @for (error of state().errors(); track $index) {
      <p class="problem">{{ error.message ?? 'This is not a valid value.' }}</p>
    }
  `,
})
export class Field {
  readonly label = input.required<string>();
  private readonly field = contentChild.required(FormField);
  protected readonly state = computed(() => this.field().state());
}
