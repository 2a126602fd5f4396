import { ChangeDetectionStrategy, Component, computed, inject, input } from '@angular/core';
import { toSignal } from '@angular/core/rxjs-interop';
import { ActivatedRoute } from '@angular/router';
import { type DraftProblem, type Resource, managedBy } from 'krm-rx';
import type { InjectedEditor } from 'krm-rx/angular';
import { LiveBadge } from './live-badge';

const STORAGE_NOTES: Partial<Record<DraftProblem['type'], string>> = {
  full: 'The browser’s storage is full, so a reload would lose your edits.',
  blocked: 'The browser’s storage is blocked, so a reload would lose your edits.',
  lost: 'Secret values are never stored, so those that you had typed are gone.',
  damaged: 'Your stored draft could not be read.',
  'newer-format': 'Your stored draft needs a newer console.',
};

/** An editor's heading and status, around its content. While the route names no object, that is a create form. */
@Component({
  selector: 'app-editor-frame',
  imports: [LiveBadge],
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    @let it = editor();
    <header>
      @if (params()['name']; as name) {
        <h1>
          <span class="muted">{{ params()['namespace'] }} /</span> {{ name }}
        </h1>
        <app-live-badge
          [live]="it.connection()?.status === 'live'"
          [error]="it.error()"
          (retry)="it.reconnect()"
        />
      } @else {
        <h1>New object</h1>
      }
      <div class="end"><ng-content select="aside" /></div>
    </header>
    @switch (it.status()) {
      @case ('not-found') {
        <p class="notice" role="alert">There is no such object. It will open here if it is created.</p>
      }
      @case ('forbidden') {
        <p class="notice" role="alert">You may not see this object.</p>
      }
      @case ('deleted') {
        <p class="notice" role="alert">This object was deleted. {{ copyNote() }}</p>
      }
      @case ('replaced') {
        <p class="notice" role="alert">
          This object was replaced. {{ copyNote() }}
          <button (click)="openReplacement()">Open the replacement</button>
        </p>
      }
    }
    @for (note of notes(); track $index) {
      <p class="notice" role="note">{{ note }}</p>
    }
    @if (it.draft() || !params()['name']) {
      <ng-content />
    }
  `,
})
export class EditorFrame<T extends Resource> {
  readonly editor = input.required<InjectedEditor<T>>();
  protected readonly params = toSignal(inject(ActivatedRoute).params, { requireSync: true });

  protected readonly notes = computed(() => {
    const server = this.editor().server() as Resource | undefined;
    const { restored = [], problems = [] } = this.editor().persistence() ?? {};
    const by = server && managedBy(server);
    return [
      by && `The ${by.kind} ${by.name} manages this object, and may undo what you change here.`,
      restored.length > 0 && 'Your unsaved draft was restored.',
      ...problems.map(({ type }) => STORAGE_NOTES[type]),
    ].filter(Boolean);
  });

  protected readonly copyNote = computed(() =>
    this.editor().changes().length > 0 ? 'Your draft is here to copy from.' : '',
  );

  protected openReplacement(): void {
    if (confirm('Open the replacement? Your draft is kept nowhere else.')) this.editor().openReplacement();
  }
}
