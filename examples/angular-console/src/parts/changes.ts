import { ChangeDetectionStrategy, Component, computed, input } from '@angular/core';
import { type Json, type Resource, type SaveOutcome, formatPath } from 'krm-rx';
import type { InjectedEditor } from 'krm-rx/angular';

const OUTCOMES: Partial<Record<SaveOutcome['type'], string>> = {
  'version-stale': 'The object changed meanwhile. Check your changes and save again.',
  unknown: 'The answer was lost. Checking whether the save arrived…',
  recovering: 'Not saved: waiting for the connection.',
};

/** The pending changes, the choice for each conflict, and Save. */
@Component({
  selector: 'app-changes',
  changeDetection: ChangeDetectionStrategy.OnPush,
  host: { class: 'card', role: 'region', 'aria-label': 'Pending changes' },
  template: `
    @let it = editor();
    <header>
      <h2>Pending changes</h2>
      <button class="end" [disabled]="!it.changes().length" (click)="it.discard()">Discard</button>
      <button class="primary" [disabled]="!it.canSave() || blocked()" (click)="it.save()">Save</button>
    </header>
    @for (change of changes(); track change.field) {
      <div class="change" [class.conflict]="change.conflict">
        <code class="muted" [title]="change.field">{{
          change.field.replace('spec.template.spec.', '')
        }}</code>
        <code
          ><del>{{ show(change.base) }}</del> → <ins>{{ show(change.value) }}</ins></code
        >
        @if (change.conflict; as conflict) {
          <p role="alert">
            <span
              >The server now has <code>{{ show(conflict.theirs) }}</code></span
            >
            <button class="end" (click)="it.revert(change.path)">Use theirs</button>
            <button (click)="it.keepLocal(change.path)">Keep mine</button>
          </p>
        }
      </div>
    }
    <p role="status" [class]="it.state()?.causes?.length ? 'problem' : 'muted'">{{ summary() }}</p>
    <ng-content />
  `,
})
export class Changes<T extends Resource> {
  readonly editor = input.required<InjectedEditor<T>>();
  readonly blocked = input(false);

  protected readonly changes = computed(() => {
    const conflicts = new Map(
      this.editor()
        .conflicts()
        .map((each) => [formatPath(each.path), each]),
    );
    return this.editor()
      .changes()
      .map((change) => ({
        ...change,
        field: formatPath(change.path),
        conflict: conflicts.get(formatPath(change.path)),
      }));
  });

  protected readonly summary = computed(() => {
    const { phase, outcome, changes = [] } = this.editor().state() ?? {};
    if (phase === 'writing' || phase === 'awaiting-echo') return 'Saving…';
    if (changes.length === 0) return outcome?.type === 'saved' ? 'Saved.' : 'None.';
    if (outcome?.type === 'refused' || outcome?.type === 'read-failed')
      return `Last save: ${outcome.error.message}`;
    return outcome && OUTCOMES[outcome.type];
  });

  protected show(value: Json | undefined): string {
    return value === undefined ? 'nothing' : JSON.stringify(value);
  }
}
