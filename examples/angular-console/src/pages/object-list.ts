import { ChangeDetectionStrategy, Component, input } from '@angular/core';
import { RouterOutlet } from '@angular/router';
import type { Scope } from 'krm-rx';
import { ObjectLinks } from '../parts/object-links';

/** The objects of one kind, beside the editor of the chosen one. */
@Component({
  selector: 'app-object-list',
  imports: [ObjectLinks, RouterOutlet],
  changeDetection: ChangeDetectionStrategy.OnPush,
  host: { class: 'split' },
  template: `
    <app-object-links [scope]="scope()" />
    <div>
      <router-outlet />
      <p class="placeholder muted">Choose an object to edit.</p>
    </div>
  `,
})
export class ObjectList {
  readonly scope = input.required<Scope>();
}
