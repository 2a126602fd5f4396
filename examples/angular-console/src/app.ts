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
      @if (krm.unsaved().length; as count) {
        <span class="badge busy end">{{ count }} unsaved</span>
      }
    </nav>
    <main><router-outlet /></main>
  `,
})
export class App {
  protected readonly titles = ['Pods', 'Deployments', 'ConfigMaps', 'Secrets'];
  protected readonly krm = injectKrm();
}
