import { ChangeDetectionStrategy, Component } from '@angular/core';
import { RouterLink, RouterLinkActive, RouterOutlet } from '@angular/router';
import { injectKrm } from 'krm-rx/angular';

@Component({
  selector: 'app-root',
  imports: [RouterLink, RouterLinkActive, RouterOutlet],
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    <nav class="top" aria-label="Kinds">
      <strong>krm-rx <span class="muted">console</span></strong>
      @for (title of titles; track title) {
        <a [routerLink]="title.toLowerCase()" routerLinkActive ariaCurrentWhenActive="page">{{ title }}</a>
      }
      <!-- A deleted object is in no list, so this is the way back to its draft. -->
      <span class="end">
        @for (it of krm.unsaved(); track $index) {
          <a class="badge busy" [routerLink]="[it.resource, it.namespace, it.name]">{{ it.name }} unsaved</a>
        }
      </span>
    </nav>
    <main><router-outlet /></main>
  `,
})
export class App {
  protected readonly titles = ['Pods', 'Deployments', 'ConfigMaps', 'Secrets', 'Caches'];
  protected readonly krm = injectKrm();
}
