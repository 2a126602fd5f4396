import { ChangeDetectionStrategy, Component, input } from '@angular/core';
import type { Resource } from 'krm-rx';
import type { InjectedEditor } from 'krm-rx/angular';
import { LiveBadge } from './live-badge';

/** An editor's heading and status, around its content. */
@Component({
  selector: 'app-editor-frame',
  imports: [LiveBadge],
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    @let it = editor();
    <header>
      <h1>
        <span class="muted">{{ namespace() }} /</span> {{ name() }}
      </h1>
      <app-live-badge
        [live]="it.connection()?.status === 'live'"
        [error]="it.error()"
        (retry)="it.reconnect()"
      />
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
        <p class="notice" role="alert">This object was deleted. Your draft is here to copy from.</p>
      }
      @case ('replaced') {
        <p class="notice" role="alert">
          This object was replaced. Your draft is here to copy from.
          <button (click)="it.openReplacement()">Open the replacement</button>
        </p>
      }
    }
    @if (it.draft()) {
      <ng-content />
    }
  `,
})
export class EditorFrame<T extends Resource> {
  readonly editor = input.required<InjectedEditor<T>>();
  readonly namespace = input.required<string>();
  readonly name = input.required<string>();
}
