import { ChangeDetectionStrategy, Component, computed, input } from '@angular/core';
import { type Json, type Resource, formatPath } from 'krm-rx';
import type { InjectedEditor } from 'krm-rx/angular';
import { saveSummary } from './save-summary';

/** The pending changes, the choice for each conflict, and Save. */
@Component({
  selector: 'app-changes',
  changeDetection: ChangeDetectionStrategy.OnPush,
  host: { class: 'card', role: 'region', 'aria-label': 'Pending changes', '[hidden]': '!editor().draft()' },
  template: `
    @let it = editor();
    <header>
      <h2>Pending changes</h2>
      <button class="end" [disabled]="!it.changes().length && !unapplied()" (click)="discard()">
        Discard
      </button>
      <button class="primary" [disabled]="!it.canSave() || unapplied()" (click)="it.save()">Save</button>
    </header>
    @for (change of changes(); track change.field) {
      <div class="change" [class.conflict]="change.conflict">
        <code class="muted" [title]="change.field">{{
          change.field.replace('spec.template.spec.', '')
        }}</code>
        @if (change.isSecret) {
          <ins>A new value</ins>
        } @else {
          <code
            ><del>{{ show(change.base) }}</del> → <ins>{{ show(change.value) }}</ins></code
          >
        }
        @if (change.conflict; as conflict) {
          <p role="alert">
            @if (change.isSecret) {
              <span>It was written or removed meanwhile</span>
            } @else {
              <span
                >The server now has <code>{{ show(conflict.theirs) }}</code></span
              >
            }
            <button class="end" (click)="it.revert(change.path)">Use theirs</button>
            <button (click)="it.keepLocal(change.path)">Keep mine</button>
          </p>
        }
      </div>
    }
    <p role="status" [class]="(it.lastSave() ?? 'stored') === 'stored' ? 'muted' : 'problem'">
      {{ summary() }}
    </p>
    <ng-content />
  `,
})
export class Changes<T extends Resource> {
  readonly editor = input.required<InjectedEditor<T>>();
  /** True while a YAML pane holds text that the draft lacks. */
  readonly unapplied = input(false);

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
        isSecret: change.path[0] === 'stringData',
        conflict: conflicts.get(formatPath(change.path)),
      }));
  });

  protected readonly summary = computed(() => {
    const state = this.editor().state();
    return this.unapplied() ? 'Mend the YAML, or discard it.' : state && saveSummary(state);
  });

  protected discard(): void {
    const editor = this.editor();
    if (!editor.state()?.removed || confirm('Discard your draft? It is kept nowhere else.')) editor.discard();
  }

  protected show(value: Json | undefined): string {
    return value === undefined ? 'nothing' : JSON.stringify(value);
  }
}
