import { ChangeDetectionStrategy, Component, computed, input } from '@angular/core';
import { rxResource } from '@angular/core/rxjs-interop';
import { type Resource, formatPath, preview, readPath } from 'krm-rx';
import type { InjectedEditor } from 'krm-rx/angular';
import { switchMap, timer } from 'rxjs';

/** What the server would make of the draft, asked after each pause in typing. */
@Component({
  selector: 'app-dry-run',
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    @let outcome = dryRun.value();
    @if (outcome && outcome.type === 'previewed') {
      <p><span class="badge good">Dry run passed</span></p>
      @for (note of notes(); track $index) {
        <p class="muted">{{ note }}</p>
      }
    } @else if (outcome && outcome.type === 'refused') {
      <p><span class="badge bad">Dry run refused</span> {{ outcome.error.message }}</p>
    }
  `,
})
export class DryRun<T extends Resource> {
  readonly editor = input.required<InjectedEditor<T>>();

  protected readonly dryRun = rxResource({
    params: () => {
      const [editor, changes] = [this.editor().editor(), this.editor().changes()];
      return editor && changes.length > 0
        ? { editor, changes, conflicts: this.editor().conflicts() }
        : undefined;
    },
    stream: ({ params }) => timer(400).pipe(switchMap(() => preview(params.editor))),
  });

  /** The server's warnings, and each value that it would store in another form. */
  protected readonly notes = computed(() => {
    const outcome = this.dryRun.value();
    if (outcome?.type !== 'previewed') return [];
    const reworded = this.editor()
      .changes()
      .map(({ path, value }) => ({ path, value, stored: readPath(outcome.object, path) }))
      .filter(({ value, stored }) => typeof value !== 'object' && value !== stored)
      .map(
        ({ path, stored }) => `${formatPath(path)} will be stored as ${JSON.stringify(stored) ?? 'nothing'}.`,
      );
    return [...outcome.warnings, ...reworded];
  });
}
